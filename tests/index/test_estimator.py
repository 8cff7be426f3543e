import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from sepsimart import BiologicalEnergyIndex
from tests.support.studies import plain_stays

STAYS = plain_stays(300)
X, Y = STAYS[["lactate", "gcs", "sodium"]], STAYS["died"]


def test_it_works_inside_scikit_learn():
    assert cross_val_score(BiologicalEnergyIndex(), X, Y, scoring="roc_auc").mean() > 0.75


def test_it_gives_the_warehouses_scores(demo):
    values = demo.sql("pivot (select stay_id, marker, value from marker_values) on marker using any_value(value)")
    published = demo.sql("from index_scores join stays using (stay_id)").set_index("stay_id")
    values = values.set_index("stay_id").loc[published.index]
    scored = BiologicalEnergyIndex().fit(values, published["outcome"]).score_stays(values[values.columns[::-1]])
    np.testing.assert_allclose(scored["bei"], published["bei"], atol=1e-9)
    assert scored["energy_tier"].tolist() == published["energy_tier"].tolist()


def test_probabilities_average_to_the_event_rate():
    assert BiologicalEnergyIndex().fit(X, Y).predict_proba(X)[:, 1].mean() == pytest.approx(Y.mean())


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA])
def test_any_kind_of_missing_value_will_do(missing):
    gaps, outcome = X.astype(object), Y.astype(object)
    gaps.loc[0, "gcs"] = gaps.loc[1, ["gcs", "lactate"]] = outcome[2] = missing
    index = BiologicalEnergyIndex().fit(gaps, outcome)
    assert index.score_stays(gaps[:3])["bei"].isna().tolist() == [False, True, False]
    assert index.score(gaps, outcome) == (index.predict(gaps) == Y).drop([1, 2]).mean()


def test_a_marker_of_ones_own():
    own = X.rename(columns={"gcs": "alertness"})
    weights = BiologicalEnergyIndex({"alertness": "low_is_bad"}).fit(own, Y).weights_
    assert weights.to_numpy() == pytest.approx(BiologicalEnergyIndex().fit(X, Y).weights_.to_numpy())


@pytest.mark.parametrize(
    ("frame", "outcome", "said"),
    [
        (X.rename(columns={"lactate": "lactat"}), Y, "Did you mean 'lactate'"),
        (X.assign(lactate=X["lactate"] * 90), Y, "outside 0.1 to 40 mmol/L"),
        (X.assign(gcs="3T"), Y, "hold text"),
        (X, Y + 1, "1 for an event"),
        (X, Y * 0, "events and non-events"),
    ],
)
def test_bad_input_is_refused(frame, outcome, said):
    with pytest.raises(ValueError, match=said):
        BiologicalEnergyIndex().fit(frame, outcome)
