"""Every check of the result gate passes on the demo, and fails once the demo's tables are damaged."""

import pytest

from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.python_assets.errors import GateError
from tests.support.gates import run_check

ONE_STAY = "stay_id = (select min(stay_id) from folds)"


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("weights_sum_to_one", "update marker_weights set weight = weight * 1.001"),
        ("weights_sum_to_one", "delete from marker_weights"),
        ("scores_are_in_range", f"update index_scores set bei = 1.01 where {ONE_STAY}"),
        ("scores_are_in_range", f"update scorer_predictions set probability = 'nan' where {ONE_STAY}"),
        ("explanations_add_up", f"update scores set risk_score = risk_score + 1e-6 where {ONE_STAY}"),
        ("explanations_add_up", f"delete from scores where {ONE_STAY}"),
        ("sql_index_equals_numpy", f"update index_scores set bei = bei + 1e-6 where {ONE_STAY}"),
        ("sql_index_equals_numpy", f"update index_scores set tipping_marker = 'other' where {ONE_STAY}"),
        ("sql_index_equals_numpy", f"delete from scores where scorer = 'bei_equal' and {ONE_STAY}"),
        ("patients_stay_together", "update stays set patient_id = 'one'"),
        ("patients_stay_together", f"insert into splits select stay_id, 'holdout' from splits where {ONE_STAY}"),
        ("predictions_are_unique", "insert into scorer_predictions from predictions limit 1"),
        ("scorers_account_for_their_stays", "update scorer_accounting set n_scored = n_scored - 1"),
    ],
)
def test_damage_blocks_the_release(demo_build, check, damage):
    assert run_check(RESULT_GATE, check, demo_build).error is None
    demo_build.connection.execute(damage)
    verdict = run_check(RESULT_GATE, check, demo_build)
    assert isinstance(verdict.error, GateError)
    assert "synthetic-" not in str(verdict.error)


def test_training_and_holdout_must_add_up(demo_build):
    demo_build.study = demo_build.study.model_copy(update={"analyses": ["models"]})
    assert run_check(RESULT_GATE, "splits_add_up", demo_build).error is None
    demo_build.connection.execute("update sample_accounting set n_stays = 1 where analysis_set = 'holdout'")
    assert run_check(RESULT_GATE, "splits_add_up", demo_build).error is not None
