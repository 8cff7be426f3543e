"""Scenarios that differ by a few patients cannot be subtracted in the shareable form."""

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.scenarios.sharing import TOO_CLOSE, singles_out
from tests.sharing.cohorts import patients, share

STAYS = patients(400)
NUMBER = "substr(stay_id, 2)::int"


def shared(folder, *scenarios, stays=STAYS, release_id="r1"):
    """Each scenario is SQL for its cohort, or a dict with that and any of `outcome`, `values` and `score`."""
    parts = [{"cohort": each} if isinstance(each, str) else each for each in ("true", *scenarios)]
    rows = " union all ".join(
        """
        select if({order} = 0, 'main', 's{order}') as scenario, {order} as scenario_order, stay_id, patient_id,
            {outcome} as outcome, ({values})::text as values_digest, {score} as risk_score
        from (select *, {number} as n from given) where {cohort}
        """.format_map(
            {"order": order, "number": NUMBER, "cohort": "true", "outcome": "outcome", "values": 0, "score": "bei"}
            | part
        )
        for order, part in enumerate(parts)
    )
    scored, counts = "'bei' as scorer, 'cv' as validation", "count(outcome) as n_stays, sum(outcome) as n_events"
    known = "risk_score + outcome >= 0"
    return share(
        folder,
        stays,
        release_id,
        scenarios=f"""
            select scenario, scenario_order, 'estimated' as status, count(*) as n_stays,
                count(outcome) as n_outcome_known, count(distinct patient_id) as n_patients, sum(outcome) as n_events
            from ({rows}) group by all
        """,
        scenario_stays=f"select scenario, stay_id, patient_id, outcome, values_digest from ({rows})",
        scenario_predictions=f"select scenario, {scored}, stay_id, risk_score from ({rows}) where {known}",
        scenario_metrics=f"""
            select scenario, {scored}, 'auroc' as metric, 0.712345 as estimate, {counts} from ({rows}) group by all
        """,
        scenario_comparisons=f"""
            select scenario, {scored}, 0.012345 as auroc_difference, {counts} from ({rows})
            where scenario_order > 0 group by all
        """,
    )


def shown(form, table, column):
    return sorted(set(form[table].dropna(subset=column)["scenario"]) - {"main"})


@pytest.mark.parametrize(
    ("scenarios", "expected"),
    [
        (["n >= 10"], ["s1"]),
        (["n >= 9"], []),
        (["n >= 100", "n >= 103", "n >= 200"], ["s1", "s3"]),
        (["n < 200", "n >= 200"], ["s1", "s2"]),
        (["n < 200", "n >= 201"], ["s1"]),
        ([{"outcome": "if(n < 3, 1 - outcome, outcome)"}], []),
        ([{"outcome": "if(n < 3, null, outcome)"}], []),
        ([{"outcome": "if(n < 30, 1 - outcome, outcome)"}], ["s1"]),
        ([{"outcome": "if(n < 30, 1 - outcome, outcome)", "cohort": "n < 398"}], []),
        ([{"values": "(n < 3)::int", "score": "bei + 1"}], []),
        ([{"score": "bei + 1"}], ["s1"]),
        ([{"values": "1", "score": "if(n < 3, null, bei + 1)"}], ["s1"]),
    ],
)
def test_which_scenarios_are_shown(tmp_path, scenarios, expected):
    form = shared(tmp_path, *scenarios)
    assert shown(form, "scenarios", "n_stays") == shown(form, "scenario_metrics", "estimate") == expected
    hidden = form["scenarios"][~form["scenarios"]["scenario"].isin(["main", *expected])]
    assert (hidden["note"] == TOO_CLOSE).all()
    for table in ("scenarios", "scenario_metrics", "scenario_comparisons"):
        rows = form[table][form[table]["scenario"].isin(hidden["scenario"])].drop(
            columns="scenario_order", errors="ignore"
        )
        assert rows.pop("is_suppressed").all()
        assert rows.select_dtypes("number").isna().all(axis=None)


@pytest.mark.parametrize(
    "score", ["if(n < 3, null, bei + 1)", "if(n < 3, 1 - bei, bei)", "(bei > 0.5)::int", "(n < 5)::int"]
)
def test_a_score_is_hidden_where_only_it_would_single_out_a_few(tmp_path, score):
    form = shared(tmp_path, {"score": score})
    assert shown(form, "scenarios", "n_stays") == ["s1"]
    assert shown(form, "scenario_metrics", "estimate") == shown(form, "scenario_comparisons", "auroc_difference") == []


def test_what_is_shown_is_rounded(tmp_path):
    form = shared(tmp_path, "n >= 33")
    assert form["scenarios"].set_index("scenario").loc["s1", "n_stays"] == 365
    assert set(form["scenario_metrics"]["estimate"]) == {0.712}
    assert list(form["scenario_comparisons"]["auroc_difference"]) == [0.012]
    assert not {"scenario_stays", "scenario_predictions"} & form.keys()


def test_many_stays_of_a_few_patients_count_as_few(tmp_path):
    stays = STAYS.assign(patient_id=STAYS["patient_id"].mask(STAYS.index < 40, "frequent"))
    assert shown(shared(tmp_path, "n >= 40", stays=stays), "scenarios", "n_stays") == []


def test_a_scenario_is_renewed_only_once_its_own_patients_differ(tmp_path):
    def night(n_stays):
        form = shared(tmp_path, "n % 10 = 0", "n % 10 > 4", "n < 55", stays=STAYS[:n_stays], release_id=f"r{n_stays}")
        assert form["release"]["release_id"][0] == f"r{n_stays}"
        return shown(form, "scenario_metrics", "estimate")

    assert [night(n) for n in (300, 350, 400)] == [["s1", "s2", "s3"], ["s2", "s3"], ["s1", "s2", "s3"]]


def test_no_sum_or_difference_of_sets_that_pass_leaves_a_few():
    rng, n_refused = np.random.default_rng(0), 0
    signs = np.array(np.meshgrid(*[[-1, 0, 1]] * 4)).reshape(4, -1)
    for _ in range(60):
        has_stay = (np.arange(120)[:, None] < rng.integers(0, 121, 4)) ^ (rng.random(4) < 0.5)
        sets = [pd.DataFrame({"patient": rows, "stay": rows + 1}) for rows in map(np.flatnonzero, has_stay.T)]
        left = np.count_nonzero(has_stay @ signs, axis=0)
        n_refused += (is_refused := singles_out(sets, "stay"))
        assert is_refused or not ((left > 0) & (left < 10)).any()
    assert 10 < n_refused < 55
