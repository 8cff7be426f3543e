"""Checks the shareable form of whole warehouses from outside, as its reader could."""

import json

import numpy as np
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.sharing.shareable import sharing_rules
from sepsimart.python_assets.stats.proportions import wilson_interval
from sepsimart.python_assets.suppression.counts import rounded
from sepsimart.python_assets.warehouse.tables import published_tables
from tests.dashboard.releases import altered, shareable_form
from tests.frozen.test_runs import write_second_hospital
from tests.learners.test_models_study import write_small_demo

pytestmark = pytest.mark.xdist_group("sharing")
NO_COUNTS_OF_STAYS = {"n_parameters", "n_groups", "n_permutations"}
FITTED_MODELS = ["scorer_states", "model_parameters", "model_imputers", "model_imputation_chains"]
FITTED_MODELS += ["course_fits", "course_pairs", "course_states"]
# These count nearly the same stays many times over, which would undo the rounding.
RECOUNTS = [
    "baseline_folds",
    "definition_differences",
    "robustness_taxonomy",
    "subgroup_calibration_bins",
    "subgroup_decision_curves",
    "training_bins",
]


@pytest.fixture(scope="module")
def shared_demo(demo_out):
    return shareable_form(demo_out)


@pytest.fixture(scope="module", params=["index", "admission-demo", "second-hospital"])
def release(request, run_once):
    """A warehouse, and its shareable form."""
    if request.param == "index":
        return request.getfixturevalue("demo"), request.getfixturevalue("shared_demo")
    out = run_once(request.param, {"admission-demo": write_small_demo}.get(request.param, write_second_hospital))
    return Warehouse(out), shareable_form(out)


@pytest.fixture(scope="module")
def shared(release):
    return release[1]


def test_every_table_of_aggregates_has_a_rule_or_a_reason():
    aggregates = {table.name for table in published_tables() if not table.lists_patients}
    assert sharing_rules().keys() == aggregates - {*FITTED_MODELS, *RECOUNTS}


def test_every_count_is_rounded_and_none_is_small(shared):
    for name, rows in shared.items():
        for column in rows.filter(regex="^n_").columns.difference(NO_COUNTS_OF_STAYS):
            counts = rows[column].dropna()
            assert ((counts % 5 == 0) & (counts != 5)).all(), (name, column)


def test_every_event_rate_is_that_of_the_rounded_counts(shared):
    for name, rows in shared.items():
        if {"n_stays", "n_events", "event_rate"} <= {*rows.columns} and name != "sample_accounting":
            expected = rows["n_events"] / rows["n_stays"].replace(0, np.nan)
            np.testing.assert_allclose(rows["event_rate"].astype(float), expected.astype(float), err_msg=name)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("outcome_by_quintile", ["quintile"]),
        ("outcome_by_tier", ["energy_tier"]),
        ("tipping_taxonomy", ["marker"]),
        ("cut_point_bands", ["marker", "band"]),
        ("missingness_groups", ["marker", "scope", "is_missing"]),
        ("confusion_matrices", ["scorer", "validation"]),
        ("decision_curves", ["scorer", "validation", "threshold"]),
    ],
)
def test_what_is_counted_afresh_is_the_published_count_rounded(release, name, keys):
    warehouse, form = release
    published = warehouse.sql(f"from {name}").set_index(keys).filter(regex="^n_").astype(float)
    found = form[name].set_index(keys)[published.columns].astype(float)
    assert found.empty == published.empty
    expected = published.loc[found.index] if len(found) else found
    np.testing.assert_array_equal(found, np.where(found.isna(), np.nan, rounded(expected)))
    assert not ((expected < 10) & (found > 0)).any(axis=None)


@pytest.mark.parametrize(
    ("name", "keys"), [("subgroup_metrics", ["covariate", "level_order"]), ("period_metrics", ["period_start"])]
)
def test_rates_by_subgroup_and_period_are_near_the_published_ones(release, name, keys):
    warehouse, form = release
    published = warehouse.sql(f"from {name} where metric in ('specificity', 'event_rate')")
    found = form[name].astype(published[keys].dtypes.to_dict()).dropna(subset="estimate")
    both = found.merge(published, on=[*keys, "scorer", "validation", "metric"], suffixes=("", "_exact"))
    assert both.empty == published["estimate"].isna().all()
    assert (
        (both["estimate"] - both["estimate_exact"]).abs() < 5 / (both["n_stays"] - both["n_events"].fillna(0))
    ).all()


def test_wide_tables_show_no_more_than_metrics(shared):
    for metric in ("sensitivity", "auroc", "calibration_slope"):
        long = shared["metrics"][shared["metrics"]["metric"] == metric].set_index(["scorer", "validation"])
        for wide in (shared["leaderboard"], shared["holdout_performance"].assign(validation="holdout")):
            rows = wide.set_index(["scorer", "validation"])
            np.testing.assert_array_equal(rows[metric], long.loc[rows.index, "estimate"])


def test_nothing_that_is_a_function_of_a_count_or_a_patients_value_is_left(shared):
    for name, columns in {
        "quality_checks": "observed at_least at_most",
        "scorers": "intercept slope threshold",
        "recalibration": "intercept slope",
        "shaped_model": "baseline",
        "marker_weights": "scale_low scale_high",
        "curve_points": "risk_score",
        "missingness_tests": "outcome_p_value",
        "drift": "p_value p_holm",
        "release": "input_digest study_digest",
    }.items():
        assert shared[name][columns.split()].isna().all(axis=None), name
    assert "stays" not in json.loads(shared["release"]["settings"][0])


def test_the_aurocs_of_a_small_group_do_not_tell_its_size(shared_demo):
    """In full, each is a whole number over twice the events times the non-events."""
    small = shared_demo["subgroup_metrics"].query("metric == 'auroc' and n_stays < 50")["estimate"].dropna()
    assert len(small) > 20
    assert small.equals(small.round(2))


def test_the_sample_size_does_not_tell_the_event_rate(shared_demo):
    row = shared_demo["sample_sizes"].set_index("scorer").loc["bei"]
    assert row["required_for_event_rate"] == np.ceil((1.96 / 0.05) ** 2 * 40 / 105 * 65 / 105)


def test_the_demo_is_well_filled(shared_demo, demo):
    aurocs = [
        rows.query("metric == 'auroc' and scorer == 'bei'").set_index("validation").sort_index()
        for rows in (shared_demo["metrics"], demo.sql("from metrics"))
    ]
    assert aurocs[0]["estimate"].equals(aurocs[1]["estimate"].round(3))
    assert aurocs[0].loc["cv", ["n_stays", "n_events"]].tolist() == [105, 40]
    assert shared_demo["metrics"].query("scorer == 'bei' and validation == 'cv'")["estimate"].notna().all()
    assert shared_demo["marker_weights"]["weight"].sum() == pytest.approx(1, abs=1e-4)
    for name, fewest in {"curve_points": 12, "decision_curves": 8, "calibration_bins": 3}.items():
        assert len(shared_demo[name].query("scorer == 'bei' and validation == 'cv'")) >= fewest, name
    bins = shared_demo["calibration_bins"]
    np.testing.assert_allclose(bins[["ci_low", "ci_high"]].T, wilson_interval(bins["n_events"], bins["n_stays"]))


def test_a_survival_curve_is_that_of_its_rounded_counts(shared_demo, demo):
    """Nobody in the demo is lost before the horizon."""
    overall = shared_demo["survival_curves"].query("variable == 'overall'").dropna(subset="survival")
    assert len(overall) >= 6
    np.testing.assert_allclose(overall["cumulative_incidence"], overall["n_events"] / 105)
    np.testing.assert_allclose(overall["survival"], 1 - overall["n_events"] / 105)
    exact = demo.sql("from survival_curves where variable = 'overall'").set_index("day").loc[overall["day"]]
    np.testing.assert_allclose(overall[["ci_low", "ci_high"]], exact[["ci_low", "ci_high"]], atol=0.03)


@pytest.fixture(scope="module")
def awkward(demo_out, tmp_path_factory):
    """The demo, with a rare diagnosis, a rare and a common yes-or-no marker, and a setting that no rule knows."""
    is_one_of_four = "stay_id in (select stay_id from stays order by 1 limit 4)"
    statements = [
        f"update covariate_values set level = 'kuru' where covariate = 'sex' and {is_one_of_four}",
        *(
            f"update {table} set level = 'kuru' where level = 'male'"
            for table in ("baseline_table", "cox_terms", "subgroup_metrics", "subgroup_comparisons")
        ),
        "update cox_terms set unit = 'against kuru or male', level = 'female' where variable = 'sex'",
        f"update marker_values set value = ({is_one_of_four})::int where marker = 'urea'",
        "update marker_values set value = (value > 5)::int where marker = 'sofa'",
        """update release set settings = json_merge_patch(settings, '{"later": "kuru"}')""",
    ]
    return shareable_form(altered(demo_out, tmp_path_factory.mktemp("awkward"), *statements))


def test_a_rare_level_and_an_unknown_setting_are_left_out(awkward):
    assert [name for name, rows in awkward.items() if "kuru" in rows.to_csv()] == []
    assert set(awkward["cox_terms"].query("variable == 'sex'")["unit"]) == {"against male or rare levels"}


def test_a_yes_or_no_markers_statistics_do_not_tell_its_counts(awkward):
    aurocs = awkward["metrics"].query("metric == 'auroc'").set_index("scorer")["estimate"]
    assert pd.isna(aurocs["marker:urea"])
    assert aurocs["marker:sofa"] == round(aurocs["marker:sofa"], 2)
    assert awkward["baseline_tests"].query("variable in ['urea', 'sofa']")["p_value"].isna().all()
    assert awkward["cox_terms"].query("variable in ['urea', 'sofa']")["sd"].isna().all()


@pytest.mark.slow
def test_the_order_of_the_rows_changes_nothing(shared_demo, demo_out, tmp_path):
    backwards = (f"create or replace table {t.name} as from {t.name} order by rowid desc" for t in published_tables())
    for name, rows in shareable_form(altered(demo_out, tmp_path, *backwards)).items():
        pd.testing.assert_frame_equal(rows, shared_demo[name])
