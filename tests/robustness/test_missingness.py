import numpy as np
import pytest

from sepsimart.python_assets.analyses.robustness.missingness import missingness, severity_score
from tests.support.cohorts import cohort_of

pytestmark = pytest.mark.filterwarnings("error")

# i <- 1:100; sofa <- (i * 7) %% 13; gap <- (i * 11) %% 17 > sofa + 3
# died <- (i * 5) %% 19 < sofa; bei <- 1 - sofa / 20 - i %% 9 / 50
ROW = np.arange(1, 101)
SOFA = ROW * 7 % 13
GAP = ROW * 11 % 17 > SOFA + 3
DIED = ROW * 5 % 19 < SOFA
BEI = 1 - SOFA / 20 - ROW % 9 / 50


def compare(gap=GAP, copies=1, has_severity=True):
    rows = np.tile(ROW - 1, copies)
    cohort = cohort_of({"sofa": SOFA[rows], "lactate": np.where(gap, np.nan, 2)[rows]}, DIED[rows], patients=rows)
    tables = missingness(cohort, BEI[rows], severity_score(cohort, {}) if has_severity else None)
    groups = tables["missingness_groups"].query("marker == 'lactate'").set_index(["scope", "is_missing"])
    return groups, tables["missingness_tests"].set_index("marker")


# fisher.test(gap, died); wilcox.test(bei ~ gap)
# f <- glm(gap ~ sofa, binomial, epsilon = 1e-14); exp(coef(f)); exp(confint.default(f)); summary(f)
@pytest.mark.parametrize("copies", [1, 3])
def test_the_tests_match_r_however_often_a_patient_repeats(copies):
    tests = compare(copies=copies)[1]
    columns = ["outcome_p_value", "bei_p_value", "odds_ratio", "ci_low", "ci_high", "odds_p_value"]
    expected = [0.1398446942, 2.384393519e-05, 0.7472804644, 0.6534790078, 0.8545463371, 2.073662578e-05]
    assert tests.loc["lactate", columns].tolist() == pytest.approx(expected)
    assert tests.loc["sofa", "note"] == "never missing"


# table(gap, died); tapply(bei, gap, median)
def test_groups():
    groups = compare()[0]
    np.testing.assert_allclose(
        groups.loc["all", ["n_stays", "n_events", "bei_median"]], [[58, 24, 0.505], [42, 11, 0.72]]
    )
    top = np.argsort(BEI)[80:]
    assert groups.loc["top_quintile", "n_stays"].tolist() == [(~GAP[top]).sum(), GAP[top].sum()]


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        ({"gap": SOFA < 4}, "overlap too little"),
        ({"has_severity": False}, "neither SOFA"),
        ({"gap": ROW > 0}, "never observed"),
    ],
)
def test_odds_that_cannot_be_estimated_are_null_with_a_note(arguments, note):
    row = compare(**arguments)[1].loc["lactate"]
    assert np.isnan(row["odds_ratio"])
    assert note in row["note"]


def test_without_a_sofa_marker_a_comparator_is_the_severity_score():
    cohort = cohort_of({"lactate": SOFA}, DIED, comparators={"barthel": SOFA, "sofa": ROW})
    assert severity_score(cohort, {"barthel": "low_is_bad", "sofa": "high_is_bad"}).name == "sofa"
    assert severity_score(cohort, {"barthel": "low_is_bad"}).tolist() == (-SOFA).tolist()
    assert severity_score(cohort, {}) is None
