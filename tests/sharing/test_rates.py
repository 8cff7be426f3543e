"""Counts, rates and curves from rounded counts, against hand calculations."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sklearn.metrics import roc_auc_score

from sepsimart.python_assets.analyses.evaluation.sharing import curves
from sepsimart.python_assets.analyses.survival import curves as exact
from sepsimart.python_assets.analyses.survival.follow_up import FollowUp
from sepsimart.python_assets.analyses.survival.sharing import ENDINGS, RULES, aalen_johansen
from sepsimart.python_assets.analyses.survival.strata import survival_by_stratum
from sepsimart.python_assets.suppression.columns import p_values, three_digits
from sepsimart.python_assets.suppression.counts import FEW_EVENTS, NEARLY_ALL, SUPPRESSED, Group, rounded
from tests.sharing.cohorts import patients, share


def group_of(n_events, n_others, patients=None, weights=(1, 1)):
    is_event = np.repeat([True, False], [n_events, n_others])
    people = np.arange(len(is_event)) if patients is None else np.array(patients)
    return Group(people, is_event, np.where(is_event, *weights).astype(float))


def test_counts_go_to_the_nearest_five():
    assert rounded([10, 12, 13, 17, 18, 12.5, 1002]).tolist() == [10, 10, 15, 15, 20, 15, 1000]


def test_a_rate_and_its_interval_are_those_of_the_rounded_counts():
    found = group_of(12, 89).outcomes()
    # R: prop.test(10, 100, correct = FALSE)$conf.int
    expected = {"n_stays": 100, "n_events": 10, "event_rate": 0.1, "ci_low": 0.05522914, "ci_high": 0.17436566}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("group", "n_stays", "note"),
    [
        (group_of(9, 50), 60, FEW_EVENTS),
        (group_of(0, 40), 40, FEW_EVENTS),
        (group_of(18, 3), 20, NEARLY_ALL),
        (group_of(12, 30, [0, 1] * 6 + [*range(2, 32)]), 40, FEW_EVENTS),
        (group_of(5, 5, [0, 1] * 5), np.nan, SUPPRESSED),
    ],
)
def test_what_is_hidden(group, n_stays, note):
    found = group.outcomes()
    np.testing.assert_equal([found[name] for name in ("n_stays", "n_events", "event_rate")], [n_stays, np.nan, np.nan])
    assert found["note"] == note


def test_a_patients_repeated_stays_widen_the_interval():
    once, thrice = group_of(20, 40).outcomes(), group_of(60, 120, np.repeat(range(60), 3)).outcomes()
    assert (thrice["ci_low"], thrice["ci_high"]) == pytest.approx((once["ci_low"], once["ci_high"]))


def test_under_censoring_a_rate_is_weighted_and_the_limit_still_counts_patients():
    found = group_of(31, 41, weights=(1.1, 3)).outcomes()
    assert (found["n_events"], found["n_stays"], found["event_rate"]) == (30, 70, 35 / 155)
    assert np.isnan(group_of(9, 41, weights=(3, 3)).outcomes()["event_rate"])


def test_a_cohorts_rate_is_weighted_in_every_table(tmp_path):
    stays = patients(203).assign(weight=lambda rows: 3 - 1.8 * rows["outcome"], energy_tier="at_risk")
    events, total = (stays["weight"] * stays["outcome"]).sum(), stays["weight"].sum()
    counts = f"203 as n_stays, 203 as n_patients, {stays['outcome'].sum()} as n_events, {events / total} as event_rate"
    form = share(tmp_path, stays, sample_accounting=f"select 'all' as analysis_set, {counts}")
    for name in ("sample_accounting", "outcome_by_tier"):
        assert form[name]["event_rate"].tolist() == [rounded(events) / rounded(total)]


def test_ten_stays_of_two_patients_are_hidden_and_twelve_patients_are_not(tmp_path):
    stays = patients(200).assign(tipping_marker="lactate")
    stays.loc[:9, ["tipping_marker", "patient_id"]] = [["gcs", "a"], ["gcs", "b"]] * 5
    stays.loc[10:21, "tipping_marker"] = "urea"
    issue = "select 'measurements' as source, 'urea' as field, 'implausible' as reason"
    form = share(
        tmp_path,
        stays,
        input_issues=f"{issue}, 'p50' as stay_id from range(300)",
        issue_summary=f"{issue}, 300 as n_values",
        metrics="select 'bei' as scorer, 'cv' as validation, 'auroc' as metric, 10 as n_stays",
    )
    assert form["tipping_taxonomy"].dropna(subset="n_stays").set_index("marker")["n_stays"].to_dict() == {
        "lactate": 180,
        "urea": 10,
    }
    assert form["issue_summary"]["n_values"].isna().all()
    assert form["metrics"]["n_stays"].isna().all()


def test_empty_groups_do_not_tell_where_a_few_patients_are(tmp_path):
    """Two of many patients have a marker. They share a tier and a bin, and both die in the first week."""
    ends = {"days": np.r_[3, 4, np.full(98, 30.0)], "event": np.arange(100) < 2, "competing": np.zeros(100, bool)}
    urea = pd.DataFrame({"urea": np.r_[5, 5, np.full(98, np.nan)]})
    tiers = pd.Series(["very_low"] * 2 + [None] * 98)
    queries = {}
    for name, rows in survival_by_stratum(FollowUp(**ends, patients=np.arange(100)), urea, tiers, 30).items():
        rows.to_parquet(tmp_path / f"{name}.parquet", index=False)
        queries[name] = f"from '{tmp_path / name}.parquet'"
    groups = "unnest(['all', 'event', 'no_event']) as stay_group"
    form = share(
        tmp_path,
        patients(100),
        index_validation="select unnest(['p0', 'p1']) as stay_id, 0.1 as bei, 'very_low' as energy_tier",
        outcome_by_tier="select unnest(['very_low', 'at_risk']) as energy_tier, unnest([2, 0]) as n_stays",
        drift_bins="""
            select 'latest' as scope, 'marker' as kind, 'urea' as name, unnest([1, 2]) as bin,
                unnest([0, 50]) as n_training, unnest([2, 0]) as n_stays
        """,
        baseline_table=f"""
            select 'outcome' as grouped_by, 'marker' as role, 'urea' as variable, {groups},
                unnest([2, 2, 0]) as n_observed, unnest([98, 0, 98]) as n_missing
        """,
        covariate_values="select stay_id, 'sex' as covariate, if(bei < 0.5, 'f', 'm') as level from given",
        subgroup_metrics="""
            select 'sex' as covariate, unnest(['f', 'm']) as level, unnest([1, 2]) as level_order,
                'marker:urea' as scorer, 'cv' as validation, 'auroc' as metric, unnest([2, 0]) as n_stays
        """,
        kinetics=f"select 'urea' as marker, {groups}, unnest([2, 2, 0]) as n_stays",
        marker_weights="select 'urea' as marker, 2 as n_observed, 0.5 as weight, true as direction_agrees",
        **queries,
    )
    for name in ("outcome_by_tier", "tipping_taxonomy", "drift_bins", "kinetics"):
        assert form[name]["n_stays"].isna().all(), name
    assert "subgroup_metrics" not in form
    assert form["baseline_table"]["n_observed"].isna().all()
    assert form["marker_weights"]["direction_agrees"].isna().all()
    for name in ("survival_strata", "survival_curves"):
        assert set(form[name]["variable"]) == {"overall"}
    assert form["drift_bins"]["n_training"].tolist() == [0, 50]
    assert sorted(form["baseline_table"]["n_missing"]) == [0, 100, 100]


def test_the_form_of_one_patient_has_no_count(tmp_path):
    fates = "select unnest(['analysed', 'pending']) as disposition, unnest([1, 0]) as n_stays"
    form = share(tmp_path, patients(1), survival_accounting=fates)
    assert all(rows.filter(regex="^n_").isna().all(axis=None) for rows in form.values())


def test_a_column_that_no_rule_names_is_not_shared():
    rows = pd.DataFrame({"disposition": ["analysed"], "n_stays": [52.0], "worst_case": ["kuru"]})
    source = SimpleNamespace(min_stays=10)
    assert RULES["survival_accounting"](rows, source).to_dict("records") == [{"disposition": "analysed", "n_stays": 50}]


def test_alerts_are_judged_by_the_rounded_cells():
    alert = np.repeat([True, False, True, False], [28, 12, 17, 52])
    found = {name: values[0] for name, values in curves.alert_metrics(group_of(40, 69), alert).items()}
    assert found == pytest.approx(
        {
            **{"accuracy": 80 / 105, "sensitivity": 30 / 40, "specificity": 50 / 65, "ppv": 30 / 45, "npv": 50 / 60},
            **{"f1": 60 / 85, "alerts_per_100": 4500 / 105},
        }
    )


def test_curves_under_censoring_are_those_of_the_whole_cohort():
    rng = np.random.default_rng(1)
    risk = rng.beta(2, 6, 8000)
    is_event = rng.uniform(size=8000) < risk
    chance_followed = np.where(is_event, 0.9, 0.4)
    seen = rng.uniform(size=8000) < chance_followed
    group = Group(np.arange(8000), is_event, 1 / chance_followed).take(seen)
    assert group.is_event.mean() > 0.4

    bins, points = curves.calibration_bins(group, risk[seen]), curves.curve_points(group, risk[seen])
    assert len(bins) == 10
    assert (bins["event_rate"] - bins["mean_probability"]).abs().mean() < 0.025
    assert np.trapezoid(points["sensitivity"], points["false_positive_rate"]) == pytest.approx(
        roc_auc_score(is_event, risk), abs=0.015
    )
    assert points["ppv"].iloc[-1] == pytest.approx(0.25, abs=0.01)
    benefit = curves.decision_curve(group, risk[seen]).set_index("threshold").loc[0.25, "net_benefit"]
    assert benefit == pytest.approx(np.mean((risk >= 0.25) * np.where(is_event, 1, -1 / 3)), abs=0.006)
    ppv = curves.alert_metrics(group, risk[seen] > 0.3)["ppv"][0]
    assert ppv == pytest.approx(is_event[risk > 0.3].mean(), abs=0.02)


def test_a_curve_has_no_point_of_a_few_patients():
    group = group_of(40, 60, [0, 1] * 10 + [*range(2, 82)])
    risk = np.r_[np.linspace(1, 0.5, 40), np.linspace(0.9, 0, 60)]
    assert curves.curve_points(group, risk)["n_true_positive"].tolist()[:2] == [0, 30]


@pytest.mark.parametrize("share_competing", [0, 0.4])
def test_the_incidence_from_running_totals_is_that_of_the_stays(share_competing):
    rng = np.random.default_rng(2)
    days, kind = rng.integers(0, 20, 300).astype(float), rng.uniform(size=300)
    stays = FollowUp(days=days, event=kind < 0.3, competing=kind > 1 - share_competing, patients=np.arange(300))
    expected = exact.aalen_johansen(stays, np.arange(18.0))
    found = aalen_johansen(300, expected[ENDINGS])
    np.testing.assert_allclose(found["incidence"], expected["cumulative_incidence"])
    spread = np.log(np.log(expected["ci_low"]) / np.log(expected["survival"])) / 1.959964
    np.testing.assert_allclose(
        np.sqrt(found["variance"]), -spread * expected["survival"] * np.log(expected["survival"]), 1e-5
    )
    naive = 1 - KaplanMeierFitter().fit(days, stays.event).predict(17)
    assert (naive > found["incidence"].iloc[-1] + 0.05) == bool(share_competing)


@pytest.mark.parametrize(("horizon", "stays_each"), [(30, 1), (None, 1), (30, 3)])
def test_a_shared_curve_follows_the_incidence_under_censoring_and_competing_events(tmp_path, horizon, stays_each):
    rng = np.random.default_rng(3)
    ends = np.repeat(rng.exponential([40, 20, 40], (600, 3)).round(1), stays_each, axis=0)
    days, kind, people = ends.min(axis=1), ends.argmin(axis=1), np.repeat(range(600), stays_each)
    is_inside = days <= (horizon or np.inf)
    stays = FollowUp(
        days=days.clip(max=horizon), event=(kind == 0) & is_inside, competing=(kind == 1) & is_inside, patients=people
    )
    tables = survival_by_stratum(stays, pd.DataFrame(index=people), pd.Series(None, people, object), horizon)
    queries = {}
    for name in ("survival_curves", "survival_strata"):
        tables[name].to_parquet(tmp_path / f"{name}.parquet")
        queries[name] = f"from '{tmp_path / name}.parquet'"
    release = f"select 'r1' as release_id, '{{}}' as settings, {horizon or 'null'} as horizon_days"
    form = share(tmp_path, patients(len(days)).assign(patient_id=people), release=release, **queries)

    found = form["survival_curves"].dropna(subset="survival").set_index("day")
    expected = tables["survival_curves"].set_index("day").loc[found.index]
    estimates = ["survival", "cumulative_incidence", "ci_low", "ci_high"]
    assert len(found) > 8
    np.testing.assert_allclose(found[estimates], expected[estimates], atol=0.012)
    assert found["cumulative_incidence"].max() > found["n_events"].max() / len(days) + 0.04
    assert (found.index % 1 == 0).all()
    assert form["survival_strata"]["day"].tolist() == pytest.approx([horizon or np.nan], nan_ok=True)


def test_a_p_value_keeps_its_side_of_the_limit():
    np.testing.assert_equal(
        p_values([0.0496, 0.0504, 0.0312, 0.00012, 0.97, np.nan]), [0.04, 0.05, 0.03, 0.0001, 1, np.nan]
    )


def test_a_quartile_is_no_finer_than_the_values():
    assert three_digits([54.25, 1234.5, 0.012345], [0, 9, 9]).tolist() == [54, 1230, 0.0123]
    assert pd.isna(three_digits([np.nan])).all()
