"""The R lines use the data frame `d` of tests/support/survival.py, and the survival package."""

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.survival.curves import aalen_johansen, curve_days, landmark_days, log_rank
from sepsimart.python_assets.analyses.survival.follow_up import FollowUp, followed, survival_accounting
from sepsimart.python_assets.analyses.survival.strata import survival_by_stratum, thirds
from tests.support.cohorts import cohort_of
from tests.support.survival import ROW, WARD, followed_cohort


def follow_up_of(days, events, first_patient=0):
    patients, competing = first_patient + np.arange(len(days)), np.zeros(len(days), dtype=bool)
    return FollowUp(np.array(days, dtype=float), np.array(events, dtype=bool), patients, competing)


# summary(survfit(Surv(days, died) ~ 1, d, conf.type = "log-log"), times = c(28, 60))  # and with cluster = patient
@pytest.mark.parametrize(
    ("repeats", "low", "high"),
    [
        (False, [0.6398284187, 0.2850449911], [0.8027060395, 0.4747232579]),
        (True, [0.6374511875, 0.2825095729], [0.8041656892, 0.4772297563]),
    ],
)
def test_aalen_johansen_matches_r(repeats, low, high):
    curve = aalen_johansen(followed_cohort(repeats=repeats)[1], np.array([28.0, 60]))
    expected = [[0.7310526398, 0.3802228131], low, high, [80, 37]]
    np.testing.assert_allclose(curve[["survival", "ci_low", "ci_high", "n_at_risk"]].T, expected, atol=1e-9)


# survdiff(Surv(days, died) ~ ward, d)$chisq; coxph(Surv(days, died) ~ ward, d, cluster = patient)$rscore
@pytest.mark.parametrize(
    ("repeats", "method", "expected"), [(False, "log_rank", 0.9624736881), (True, "robust_score", 1.243056556)]
)
def test_log_rank_matches_r(repeats, method, expected):
    follow_up = followed_cohort(repeats=repeats)[1]
    test = log_rank([follow_up.take(ward == WARD) for ward in "abc"])
    assert (test["method"], test["df"], test["chi_square"]) == (method, 2, pytest.approx(expected, abs=1e-8))


def test_one_readmission_does_not_make_a_small_group_without_events_significant():
    # One stay in ten dies, so 20 survivors in a row are no surprise.
    many = follow_up_of(np.where(ROW % 10, 28, ROW / 10), ROW % 10 == 0)
    alone, readmitted = (log_rank([many, follow_up_of([28] * 20, [0] * 20, first)]) for first in (120, 119))
    assert readmitted == alone
    assert alone["p_value"] > 0.1


def test_copies_of_a_patient_do_not_narrow_the_interval():
    follow_up, days = followed_cohort()[1], np.arange(61.0)
    once, thrice = aalen_johansen(follow_up, days), aalen_johansen(follow_up.take(np.tile(ROW - 1, 3)), days)
    np.testing.assert_allclose(thrice[["ci_low", "ci_high"]], once[["ci_low", "ci_high"]])


def test_what_a_curve_cannot_say_is_null_with_a_note():
    curve = aalen_johansen(follow_up_of([2, 4], [1, 0]), np.array([0.0, 2, 5]))
    assert curve["survival"].tolist() == pytest.approx([1, 0.5, np.nan], nan_ok=True)
    assert curve["ci_low"].isna().tolist() == curve["note"].notna().tolist() == [True, False, True]
    one_patient = FollowUp(np.array([2.0, 4]), np.array([True, False]), np.zeros(2, dtype=int), np.zeros(2, dtype=bool))
    assert aalen_johansen(one_patient, np.array([3.0]))["ci_low"].isna().all()
    assert aalen_johansen(follow_up_of([0, 4], [1, 1]), np.array([0.0, 9]))["survival"].tolist() == [0.5, 0]


@pytest.mark.parametrize(
    "groups",
    [
        [([1, 2], [1, 0])],
        [([1, 2], [0, 0]), ([3], [0])],
        [([1], [0]), ([3, 4], [1, 0])],
        [([3], [1]), ([3], [1])],
    ],
)
def test_a_log_rank_test_without_a_comparison_is_null(groups):
    test = log_rank([follow_up_of(*group, 10 * position) for position, group in enumerate(groups)])
    assert np.isnan(test["p_value"])
    assert test["note"]


def fates(cohort):
    return survival_accounting(cohort.stays).query("n_stays > 0").set_index("disposition")["n_stays"].to_dict()


def test_only_usable_follow_up_is_analysed_and_it_ends_at_the_horizon():
    cohort = cohort_of({"lactate": np.ones(7)}, [1, 1, 0, 1, 1, np.nan, 1], days=[90, 91, 0, np.nan, np.nan, 5, 3])
    # As int_outcomes leaves them.
    cohort.stays.loc[[3, 6], "outcome_status"] = ["invalid", "pending"]
    cohort.stays.loc[3:, "survival_event"] = np.nan
    follow_up = followed(cohort, 90)[1]
    assert (follow_up.days.tolist(), follow_up.event.tolist()) == ([90, 90, 0], [True, False, False])
    assert followed(cohort, None)[1].n_events == 2
    assert fates(cohort) == {
        "invalid_follow_up": 1,
        "pending": 1,
        "unknown_outcome": 1,
        "no_follow_up": 1,
        "analysed": 3,
    }


@pytest.mark.parametrize(
    ("has_days", "expected"),
    [
        (ROW <= 30, {"no_follow_up": 90, "follow_up_depends_on_outcome": 30}),
        (ROW > 25, {"no_follow_up": 25, "follow_up_depends_on_outcome": 95}),
        (ROW % 5 == 0, {"no_follow_up": 96, "analysed": 24}),
    ],
)
def test_days_that_one_outcome_mostly_lacks_give_no_curves(has_days, expected):
    cohort = cohort_of({"lactate": ROW}, ROW <= 30, days=np.where(has_days, ROW, np.nan))
    assert fates(cohort) == expected
    assert len(followed(cohort, None)[1]) == expected.get("analysed", 0)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 3, 4, 5, 6, np.nan], {"low": 2, "middle": 2, "high": 2}),
        ([3, 14, *[15] * 18], {"low": 2, "high": 18}),
        ([7, 7], {"all": 2}),
        ([np.nan], {}),
    ],
)
def test_thirds_keep_equal_values_together(values, expected):
    assert {third.name: third.members.sum() for third in thirds(np.array(values, dtype=float))} == expected


def test_strata_add_up_with_and_without_the_index():
    cohort, follow_up = followed_cohort(markers={"urea": np.nan})
    tiers = pd.Series(np.where(ROW % 2, "very_low", "sufficient"))
    tables = survival_by_stratum(follow_up, cohort.markers, tiers, 60)
    totals = tables["survival_strata"].groupby("variable")[["n_stays", "n_events"]].sum()
    assert totals.index.tolist() == ["energy_tier", "marker:lactate", "overall"]
    assert (totals == [120, follow_up.n_events]).all(axis=None)
    assert tables["survival_tests"]["p_value"].isna().tolist() == [False, False, True]
    without = survival_by_stratum(follow_up, cohort.markers, tiers.mask(ROW > 0), 60)
    assert set(without["survival_curves"]["variable"]) == {"overall", "marker:lactate"}


def test_the_days_of_a_curve_are_bounded():
    follow_up = follow_up_of(np.linspace(0, 5000, 20_000), np.ones(20_000))
    assert len(curve_days(follow_up, 5000)) < 420
    assert landmark_days(90).tolist() == [0, 15, 30, 45, 60, 75, 90]
    assert landmark_days(28).tolist() == [0, 7, 14, 21, 28]
