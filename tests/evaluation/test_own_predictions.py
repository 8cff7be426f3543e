"""`sepsimart.evaluate`, on predictions made outside any study."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, recall_score, roc_auc_score

import sepsimart

RNG = np.random.default_rng(3)
P = RNG.beta(2, 4, 200)
Y = RNG.binomial(1, P)


def estimates(*arguments, **options):
    return sepsimart.evaluate(*arguments, **options).metrics.set_index("metric")["estimate"]


@pytest.mark.parametrize("weight", [None, RNG.uniform(0.001, 0.01, 200)])
def test_against_scikit_learn(weight):
    found = estimates(Y, P, weight=weight, threshold=0.3)
    assert found[["auroc", "auprc", "brier", "sensitivity"]].tolist() == pytest.approx(
        [
            *(
                score(Y, P, sample_weight=weight)
                for score in (roc_auc_score, average_precision_score, brier_score_loss)
            ),
            recall_score(Y, P > 0.3, sample_weight=weight),
        ]
    )


def test_it_equals_the_warehouse(demo):
    rows = demo.sql(
        """
        select outcome, probability, patient_id, weight from predictions join stays using (stay_id)
        where scorer = 'bei_shaped' and validation = 'cv' and repetition = 1 order by stay_id
        """
    )
    result = sepsimart.evaluate(rows["outcome"], rows["probability"], patient=rows["patient_id"], weight=rows["weight"])
    for table, frame in vars(result).items():
        assert frame.empty or set(frame) == set(demo.sql(f"from {table} limit 0"))
    published = demo.sql("from calibration_bins where scorer = 'bei_shaped' and validation = 'cv' order by bin")
    numbers = ["n_stays", "mean_probability", "event_rate", "ci_low", "ci_high"]
    np.testing.assert_allclose(result.calibration_bins[numbers], published[numbers], atol=1e-12)


def test_the_forms_that_a_notebook_has():
    expected, ids = estimates(Y, P), [f"stay{number}" for number in range(200)]
    for outcome, probability in [
        (Y.astype(bool).tolist(), np.column_stack([1 - P, P])),
        (pd.DataFrame({"died": Y}), P[:, None]),
        (pd.Series(Y, ids), pd.Series(P, ids)[::-1]),
        (pd.Series([*Y, None, 1], dtype="Int64"), [*P, 0.5, np.nan]),
    ]:
        pd.testing.assert_series_equal(estimates(outcome, probability), expected)


def test_copies_of_a_patient_do_not_narrow_the_interval():
    once = sepsimart.evaluate(Y, P).metrics
    twice = sepsimart.evaluate(np.tile(Y, 2), np.tile(P, 2), patient=[f"p{n}" for n in range(200)] * 2).metrics
    np.testing.assert_allclose(twice.loc[:1, ["ci_low", "ci_high"]], once.loc[:1, ["ci_low", "ci_high"]])


@pytest.mark.parametrize("n_stays", [0, 12])
def test_too_few_stays_give_notes(n_stays):
    result = sepsimart.evaluate(Y[:n_stays], P[:n_stays])
    assert result.metrics["estimate"].isna().all()
    assert result.metrics["note"].notna().all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outcome": Y + 1}, "1 for an event"),
        ({"outcome": np.where(Y, "died", "lived")}, "must hold numbers"),
        ({"probability": 100 * P}, "between 0 and 1"),
        ({"probability": P[1:]}, "one value for each stay"),
        ({"outcome": pd.Series(Y), "probability": pd.Series(P, range(1, 201))}, "different indices"),
        ({"patient": [None, *range(199)]}, "missing for some"),
        ({"weight": np.zeros(200)}, "above 0"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(sepsimart.InputError, match=message):
        sepsimart.evaluate(**{"outcome": Y, "probability": P} | arguments)
