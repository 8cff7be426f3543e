import pytest

from sepsimart.expectations.result_gate import RESULT_GATE
from tests.support.gates import run_check


@pytest.mark.parametrize(
    ("check", "table"),
    [
        ("quintiles_add_up", "outcome_by_quintile"),
        ("tiers_add_up", "outcome_by_tier"),
        ("tipping_markers_add_up", "tipping_taxonomy"),
    ],
)
def test_strata_that_do_not_add_up_block_the_release(demo_build, check, table):
    def failures_after(change):
        demo_build.connection.execute(change)
        verdict = run_check(RESULT_GATE, check, demo_build)
        failed = set(verdict.rows.query("not passed")["subject"])
        assert bool(verdict.error) == bool(failed)
        return failed

    assert failures_after("select 1") == set()
    assert failures_after(f"update {table} set n_stays = n_stays + 1") == {"stays"}
    assert failures_after(f"update {table} set n_stays = n_stays - 1, n_events = n_events - 1") == {"events"}
    assert failures_after(f"delete from {table}") == {"stays", "events"}
