"""Checks the shareable form of whole warehouses from outside, as its reader could."""

import json

import numpy as np
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.orchestration.tables import published_tables
from sepsimart.orchestration.warehouse import open_warehouse
from sepsimart.python_assets.evaluation.proportions import wilson_interval
from sepsimart.python_assets.sharing.shareable import WITHHELD, rules, shareable_tables
from tests.frozen.test_runs import write_second_hospital
from tests.learners.test_models_study import write_small_demo

pytestmark = pytest.mark.xdist_group("sharing")
NO_COUNTS_OF_STAYS = {"n_parameters", "n_groups", "n_permutations"}


def read_all(warehouse):
    with open_warehouse(warehouse.path) as connection:
        return {name: connection.table(name).df() for name in rules()}


@pytest.fixture(scope="module")
def published(demo):
    return read_all(demo)


@pytest.fixture(scope="module")
def shared_demo(published):
    return shareable_tables(published.__getitem__)


@pytest.fixture(scope="module", params=["index", "admission-demo", "second-hospital"])
def shared(request, run_once):
    if request.param == "index":
        return request.getfixturevalue("shared_demo")
    write = {"admission-demo": write_small_demo, "second-hospital": write_second_hospital}[request.param]
    return shareable_tables(read_all(Warehouse(run_once(request.param, write))).__getitem__)


def small(counts):
    values = np.abs(pd.Series(np.ravel(counts)).dropna().astype(float).round(6))
    return sorted(set(values[(values > 0) & (values < 10)]))


def gaps(counts):
    values = counts.dropna().to_numpy(dtype=float)
    return np.subtract.outer(values, values)


def test_every_published_table_has_one_decision():
    assert sorted([*rules(), *WITHHELD]) == sorted(table.name for table in published_tables())


def test_no_table_of_stays_has_a_rule():
    of_stays = {table.name for table in published_tables() if {"stay_id", "patient_id"} & {*table.column_names}}
    assert of_stays <= WITHHELD.keys()


def test_no_count_is_small_nor_is_its_complement(shared):
    for name, rows in shared.items():
        for column in rows.filter(regex="^n_").columns.difference(NO_COUNTS_OF_STAYS):
            assert not small(rows[column]), (name, column)
        if {"n_stays", "n_events"} <= {*rows.columns} and name != "release_history":
            assert not small(rows["n_stays"] - rows["n_events"]), name
        if {"n_events", "event_rate"} <= {*rows.columns} and name != "calibration_bins":
            assert rows.loc[rows["n_events"].isna(), "event_rate"].isna().all(), name


def test_no_set_is_a_few_stays_from_an_analysis_set(shared):
    sets = shared["sample_accounting"]["n_stays"].dropna().to_numpy(dtype=float)
    for name in ("sample_accounting", "metrics", "comparisons", "input_quality", "survival_tests", "cox_models"):
        assert not small(np.subtract.outer(shared[name]["n_stays"].dropna().to_numpy(dtype=float), sets)), name


@pytest.mark.parametrize("name", ["outcome_by_quintile", "outcome_by_tier", "tipping_taxonomy"])
def test_strata_leave_no_small_remainder(shared, name):
    index = shared["sample_accounting"].set_index("analysis_set").loc["index"]
    rows, counted = shared[name], shared[name].dropna(subset="n_events")
    events = index["n_events"] - counted["n_events"].sum()
    assert not small(
        [index["n_stays"] - rows["n_stays"].sum(), events, index["n_stays"] - counted["n_stays"].sum() - events]
    )


@pytest.mark.parametrize("name", ["metrics", "subgroup_metrics"])
def test_sensitivity_times_events_is_no_small_count(shared, name):
    rows = shared[name].dropna(subset=["estimate", "n_events"])
    for metric, size in (("sensitivity", rows["n_events"]), ("specificity", rows["n_stays"] - rows["n_events"])):
        hits = (rows["estimate"] * size)[rows["metric"] == metric]
        assert not small(hits.round())
        assert not small((size - hits).round())


def test_wide_tables_show_no_more_than_metrics(shared):
    long = shared["metrics"].query("metric == 'sensitivity'").set_index(["scorer", "validation"])
    for wide in (shared["leaderboard"], shared["holdout_performance"].assign(validation="holdout")):
        rows = wide.set_index(["scorer", "validation"])
        np.testing.assert_array_equal(rows["sensitivity"], long.loc[rows.index, "estimate"])


def test_no_step_of_a_curve_is_a_few_stays(shared):
    curves = {
        "curve_points": (["scorer", "validation"], ["n_true_positive", "n_false_positive"]),
        "decision_curves": (["scorer", "validation"], ["n_true_positive", "n_false_positive"]),
        "survival_curves": (["variable", "stratum"], ["n_events", "n_censored", "n_at_risk"]),
    }
    for name, (keys, counts) in curves.items():
        for key, curve in shared[name].groupby(keys):
            assert not any(small(gaps(curve[count])) for count in counts), (name, key)


def test_one_fits_curves_cannot_be_subtracted_from_each_other(shared):
    bins = shared["calibration_bins"].sort_values("bin", ascending=False).query("validation in ['holdout', 'external']")
    bins = bins.assign(n_true_positive=bins.groupby("scorer")["n_events"].cumsum())
    tables = [bins, *(shared[name] for name in ("curve_points", "decision_curves", "confusion_matrices"))]
    cuts = pd.concat(rows[["scorer", "validation", "n_true_positive"]] for rows in tables)
    for scorer, own in cuts.query("validation in ['holdout', 'external']").groupby("scorer"):
        assert not small(gaps(own["n_true_positive"])), scorer


def test_a_hidden_count_of_events_is_not_a_rate_times_its_stays(shared):
    strata = shared["survival_strata"].dropna(subset=["n_stays", "survival"])
    sized = shared["metrics"].query("metric == 'auroc'").dropna(subset="n_stays")
    curves = shared["decision_curves"].merge(sized, on=["scorer", "validation"])
    rates = curves["net_benefit_treat_all"] * (1 - curves["threshold"]) + curves["threshold"]
    for rows, rate in ((strata, strata["survival"]), (curves, rates)):
        hidden = rows["n_events"].isna()
        for percent, n_stays in zip((100 * rate[hidden]).round(6), rows.loc[hidden, "n_stays"], strict=True):
            assert any(percent % step == 0 and step * n_stays >= 1000 for step in (1, 2, 5, 10, 20, 50))


def test_no_single_patients_value_is_left(shared):
    for name, columns in {
        "marker_weights": ["scale_low", "scale_high"],
        "scorers": ["threshold"],
        "curve_points": ["risk_score"],
    }.items():
        assert shared[name][columns].isna().all(axis=None)
    assert shared["survival_curves"]["is_landmark"].all()
    assert not (shared["quality_checks"]["observed"] > 1e-6).any()
    assert "stays" not in json.loads(shared["release"]["settings"][0])


def test_the_demo_still_says_something(shared_demo, published):
    aurocs = [
        rows.query("metric == 'auroc'").set_index(["scorer", "validation"])
        for rows in (shared_demo["metrics"], published["metrics"])
    ]
    pd.testing.assert_series_equal(aurocs[0]["estimate"], aurocs[1]["estimate"], check_like=True, atol=5e-4)
    assert aurocs[0].loc[("bei", "cv"), ["n_stays", "n_events"]].tolist() == [105, 38]
    assert shared_demo["comparisons"]["p_holm"].notna().all()
    assert shared_demo["marker_weights"]["weight"].sum() == pytest.approx(1)
    assert shared_demo["outcome_by_tier"]["event_rate"].notna().any()
    assert len(shared_demo["curve_points"].query("scorer == 'bei' and validation == 'cv'")) > 2
    assert len(shared_demo["survival_curves"].query("variable == 'overall'")) > 2


@pytest.fixture(scope="module")
def awkward(published):
    """The demo, with a rare diagnosis, a column that no rule knows, three stays a patient, and an earlier release."""
    tables = {name: rows.copy() for name, rows in published.items()}
    baseline = tables["baseline_table"]
    rare = baseline.query("variable == 'sex' and level == 'female'").assign(level="kuru")
    rare["n_level"] = rare["stay_group"].map({"all": 2, "event": 1, "no_event": 1})
    tables["baseline_table"] = pd.concat([baseline, rare])
    terms = tables["cox_terms"]
    terms.loc[terms["variable"] == "sex", "unit"] = "against kuru or male"  # a dropped level joins the reference
    tables["cox_terms"] = pd.concat([terms, terms.query("variable == 'sex'").assign(level="kuru", term="sex=kuru")])
    subgroups = tables["subgroup_metrics"]
    rare = subgroups.query("covariate == 'sex' and level_order == 1")
    tables["subgroup_metrics"] = pd.concat([subgroups, rare.assign(level="kuru", level_order=3, n_stays=2, n_events=1)])
    bins = tables["calibration_bins"]
    bins["ci_low"], bins["ci_high"] = wilson_interval(bins["n_events"] / 3, bins["n_stays"] / 3)
    tables["markers"]["worst_case"] = "kuru"
    now = tables["release_history"].assign(n_added=1, n_removed=0, n_rescored=134)
    before = tables["release_history"].assign(release_id="0", n_stays=134, n_outcome_known=104, n_events=37)
    tables["release_history"] = pd.DataFrame([*now.to_dict("records"), *before.to_dict("records")])
    return shareable_tables(tables.__getitem__)


def test_a_rare_level_and_an_unknown_column_are_left_out(awkward):
    assert [name for name, rows in awkward.items() if "kuru" in rows.to_csv()] == []
    assert set(awkward["cox_terms"].query("variable == 'sex'")["unit"]) == {"against male or rare levels"}


def test_pooled_calibration_bins_allow_for_repeated_patients(shared_demo, awkward):
    for tables, design_effect in ((shared_demo, 1), (awkward, 3)):
        bins = tables["calibration_bins"].query("scorer == 'bei'")
        assert 1 < len(bins) < 10
        expected = wilson_interval(bins["n_events"] / design_effect, bins["n_stays"] / design_effect)
        np.testing.assert_allclose(bins[["ci_low", "ci_high"]].T, expected, atol=1e-9)


def test_one_release_is_held_against_the_next(awkward):
    before, now = awkward["release_history"].to_dict("records")
    assert (now["n_stays"], now["n_events"]) == (135, 38)
    assert pd.isna([now["n_added"], now["n_rescored"]]).all()
    assert pd.isna([before["n_stays"], before["n_outcome_known"], before["n_events"]]).all()
    assert before["is_suppressed"]


@pytest.mark.slow
def test_the_order_of_the_rows_changes_nothing(published, shared_demo):
    for name, rows in shareable_tables(lambda name: published[name][::-1]).items():
        pd.testing.assert_frame_equal(rows, shared_demo[name])
