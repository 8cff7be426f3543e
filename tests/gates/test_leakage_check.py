import numpy as np

from sepsimart.expectations.input_gate import INPUT_GATE
from tests.support.gates import run_check
from tests.support.studies import PLAIN_MARKERS, plain_stays, staged, write_study


def test_a_predictor_that_all_but_equals_the_outcome_blocks_by_name(tmp_path):
    stays = plain_stays(300)
    died, row = stays["died"] == 1, np.arange(300)
    columns = {
        "last_pulse": np.where(died ^ (row == 0), 0, 60 + row % 40),
        "destination": np.where(died, 3, 1 + row % 2 * 4),
        "unit_at_end": np.where(died, "mortuary", np.where(row % 2, "home", "ward")),
        "cause_of_death": np.where(died, "sepsis", ""),
        "confirmed": died.astype(int),
        "bed": [f"bed {number // 2}" for number in row],
    }
    covariates = {name: {"column": name, "type": "category"} for name in columns}
    covariates |= {name: {"column": name} for name in ("last_pulse", "destination")}
    study = write_study(
        tmp_path,
        stays.assign(**columns, sodium=np.where(died, np.where(row % 2, 110, 170) + row % 9, 130 + row % 20)),
        markers=PLAIN_MARKERS,
        covariates=covariates,
        comparators={"hindsight": {"column": "confirmed", "direction": "high_is_bad"}},
        gates={"confirmed_predictors": ["confirmed"]},
    )
    with staged(study) as build:
        verdict = run_check(INPUT_GATE, "predictors_differ_from_outcome", build)
    blocked = set(verdict.rows.loc[~verdict.rows["passed"], "subject"])
    assert blocked == {"last_pulse", "destination", "unit_at_end", "cause_of_death", "hindsight", "sodium"}
    assert "last_pulse all but equals the outcome" in str(verdict.error)
