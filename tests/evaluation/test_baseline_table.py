"""R's values come from the data of tests/support/scores.py."""

import numpy as np
import pytest

from sepsimart.python_assets.analyses.evaluation.baseline_table import baseline_tables
from tests.support.cohorts import cohort_of, design_of
from tests.support.scores import A, B, Y

pytestmark = pytest.mark.filterwarnings("error")


def tables_of(markers, covariates=None, outcome=Y, holdout=None, patients=None):
    levels = {name: np.asarray(values).astype(str).astype(object) for name, values in (covariates or {}).items()}
    for values in levels.values():
        values[values == "nan"] = np.nan
    cohort = cohort_of(markers, outcome, covariates=levels, patients=patients)
    tables = baseline_tables(cohort, design_of(cohort, holdout=holdout), seed=0)
    return tables["baseline_table"], tables["baseline_tests"].set_index("variable")


def test_tests_and_differences_agree_with_r():
    _, tests = tables_of({"a": A, "b": B}, {"sign": np.sign(B) + 0, "positive": B > 0, "rare": B > 2})
    expected = {
        "a": ("welch_t", 6.03531791e-09),  # t.test(a ~ y); shapiro.test gives 0.59 and 0.17
        "b": ("mann_whitney", 0.229757606),  # wilcox.test(b ~ y)
        "sign": ("chi_square", 0.164323854),  # chisq.test(sign(b), y)
        "positive": ("chi_square", 0.732005337),  # chisq.test(b > 0, y)
        "rare": ("fisher_exact", 0.545292887),  # fisher.test(b > 2, y)
    }
    for variable, (test, p_value) in expected.items():
        assert tests.loc[variable, ["test", "p_value"]].tolist() == [test, pytest.approx(p_value, rel=1e-6)]
    # diff(tapply(a, y, mean)) / sqrt(mean(tapply(a, y, var)))
    # q <- prop.table(table(sign(b), y), 2)[-1, ]; S <- function(x) diag(x) - x %o% x
    # sqrt(mahalanobis(q[, 1], q[, 2], (S(q[, 1]) + S(q[, 2])) / 2))
    assert tests["standardised_difference"][["a", "sign"]].tolist() == pytest.approx([0.855334649, 0.266916432])


def test_summaries_agree_with_r():
    # c(mean(a[y == 1]), sd(a[y == 1]), quantile(a[y == 1], 1:3 / 4))
    table = tables_of({"a": A, "b": B})[0].query("stay_group == 'event'").set_index("variable")
    expected = [0.528596749, 0.964524887, 0.00807451788, 0.587374349, 1.16432622]
    assert table.loc["a", ["mean", "sd", "q1", "median", "q3"]].tolist() == pytest.approx(expected)
    assert table["summary"].to_dict() == {"a": "mean_sd", "b": "median_iqr"}


def test_missing_values_are_counted_and_unknown_outcomes_left_out():
    markers, levels = {"x": [1, np.nan, 3, 4, 5]}, {"sex": ["f", "m", "nan", "f", "m"]}
    table = tables_of(markers, levels, [1, 1, 0, 0, np.nan])[0].query("stay_group == 'all'")
    assert table[["n_observed", "n_missing"]].to_numpy().tolist() == [[3, 1]] * 3
    assert table["share"].dropna().tolist() == pytest.approx([2 / 3, 1 / 3])


def test_a_holdout_adds_the_table_by_split_with_the_outcome():
    table, _ = tables_of({"a": A}, holdout=np.arange(len(Y)) < 70)
    events = table.query("grouped_by == 'split' and level == 'event'").set_index("stay_group")["n_level"]
    assert events.to_dict() == {"all": Y.sum(), "holdout": Y[:70].sum(), "training": Y[70:].sum()}


def test_copies_of_a_patient_do_not_lower_the_p_value():
    _, tests = tables_of({"b": np.tile(B, 3)}, outcome=np.tile(Y, 3), patients=np.tile(np.arange(len(Y)), 3))
    assert tests.loc["b", ["p_value", "note"]].tolist() == [
        pytest.approx(0.229757606),
        "tested on one stay of each patient",
    ]


def test_what_cannot_be_compared_has_a_note():
    markers = {"constant": 0 * A + 0.1, "absent": A * np.nan, "events_only": np.where(Y, A, np.nan), "outcome": Y}
    _, tests = tables_of(markers, {"one_level": 0 * Y, "no_level": Y * np.nan, "apart": Y})
    assert tests["standardised_difference"].isna().all()
    assert tests["note"].notna().all()
    assert set(tests["p_value"].dropna().index) == {"outcome", "apart"}
