"""The published index on real cohorts, against an independent implementation."""

import numpy as np
import pandas as pd
import pytest

from tests.support.cohorts import SHARED, needs_real_cohorts

pytestmark = needs_real_cohorts
COUNTS = {
    "blantyre": {"all": (225, 52), "outcome_known": (215, 52), "scored": (224, 51), "index": (214, 51)},
    "physionet2012": {
        "all": (8000, 1570),
        "outcome_known": (7995, 1570),
        "scored": (7709, 1530),
        "index": (7707, 1530),
        "event_in_window": (4, 4),
    },
}


@pytest.fixture(params=["blantyre", pytest.param("physionet2012", marks=pytest.mark.slow)])
def name(request):
    return request.param


def test_counts(real_study, name):
    sets = real_study(name).sql("select analysis_set, n_stays, n_events from sample_accounting")
    assert COUNTS[name].items() <= {row[0]: tuple(row[1:]) for row in sets.to_numpy()}.items()


def test_weights(real_study, name):
    expected = pd.read_csv(SHARED / "reference" / f"{name}_weights.csv", index_col="marker")
    found = real_study(name).sql("from marker_weights").set_index("marker").loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def test_scores(real_study, name):
    expected = pd.read_csv(SHARED / "reference" / f"{name}_scores.csv", dtype={"stay_id": str}).set_index("stay_id")
    found = (
        real_study(name).sql("from index_scores join stays using (stay_id)").set_index("stay_id").loc[expected.index]
    )
    np.testing.assert_allclose(found[["bei", "outcome"]].astype(float), expected[["bei", "outcome"]], rtol=0, atol=1e-9)
    assert found["tipping_marker"].fillna("").tolist() == expected["tipping_marker"].fillna("").tolist()
