"""Synthetic hospitals that share one population. The stored models were fitted on `stays(300, seed=1)`."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.studies import write_study

FORMAT_1 = Path(__file__).parent / "format_1"
FORMAT_2 = Path(__file__).parent / "format_2"
MARKERS = {
    "lactate": {"column": "lactate", "unit": "mmol/L"},
    "urea": {"column": "urea", "unit": "mmol/L"},
    "gcs": {"column": "gcs"},
    "sbp": {"column": "sbp"},
    "resp_rate": {"column": "resp_rate"},
    "sodium": {"column": "sodium"},
    "ferritin": {"column": "ferritin", "unit": "ng/mL", "direction": "high_is_bad"},
}
VARIABLES = {
    "markers": MARKERS,
    "covariates": {"age": {"column": "age"}, "sex": {"column": "sex", "type": "category"}},
    "comparators": {"news": {"column": "news", "direction": "high_is_bad"}},
}
OUTCOME = {"name": "death", "column": "died", "positive": [1], "negative": [0], "days": "days", "horizon_days": 28}


def stays(n_stays, seed, event_rate=0.35):
    rng = np.random.default_rng(seed)
    died = (rng.random(n_stays) < event_rate).astype(int)
    markers = pd.DataFrame(
        {
            "lactate": np.exp(rng.normal(0.7 + 0.4 * died, 0.5)).round(1),
            "urea": np.exp(rng.normal(2 + 0.3 * died, 0.6)).round(1),
            "gcs": 15 - rng.binomial(12, 0.03 + 0.05 * died),
            "sbp": rng.normal(120 - 8 * died, 18).round(),
            "resp_rate": rng.normal(21 + 2 * died, 4).round(),
            "sodium": rng.normal(139, 5 + 2 * died).round(),
            "ferritin": np.exp(rng.normal(6 + 0.4 * died, 0.8)).round(),
        }
    )
    return markers.mask(rng.random(markers.shape) < 0.1).assign(
        id=[f"synthetic-{number:04d}" for number in range(n_stays)],
        age=rng.normal(62 + 6 * died, 12).round(),
        sex=np.where(rng.random(n_stays) < 0.4 + 0.25 * died, "M", "F"),
        news=rng.binomial(15, 0.3 + 0.1 * died),
        died=died,
        days=np.where(died, rng.integers(2, 28, n_stays), 28),
        admitted=np.datetime64("2023-01-01") + rng.integers(0, 365, n_stays),
    )


def frozen_study(folder, stays_table=None, measurements_table=None, **keys):
    """A study file that scores with the model in format_1/."""
    table = stays(5, seed=0) if stays_table is None else stays_table
    study = {"model": str(FORMAT_1 / "model.json"), "outcome": OUTCOME} | VARIABLES | keys
    return write_study(folder, table, measurements_table, **study)
