"""A synthetic emergency cohort with the admission paper's 13 predictors, drawn to resemble its Table 1."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

N_STAYS = 1572
SEPSIS_SHARE = 560 / 1572
MALE_SHARE = 0.56


class Spread(NamedTuple):
    """A predictor's quartiles without and with sepsis, and how it is recorded."""

    without_sepsis: tuple[float, float, float]
    with_sepsis: tuple[float, float, float]
    limits: tuple[float, float]
    decimals: int
    missing: float
    inflammation: float
    distress: float
    """This and `inflammation` are loadings on two hidden traits, which make the predictors correlate."""
    is_skewed: bool = False


SPREADS = {
    "age": Spread((53, 67, 78), (67, 77, 84), (18, 102), 0, 0, 0.15, 0.45),
    "sbp": Spread((120, 136, 153), (111, 131, 149), (50, 250), 0, 0.055, -0.25, 0),
    "resp_rate": Spread((18, 22, 27), (21, 25, 31), (8, 65), 0, 0.117, 0.2, 0.65, is_skewed=True),
    "spo2": Spread((94, 96, 97), (90, 94, 96), (55, 100), 0, 0.059, -0.1, -0.65),
    "heart_rate": Spread((83, 95, 108), (85, 99, 113), (35, 200), 0, 0.057, 0.2, 0.3),
    "temperature": Spread((37, 37.8, 38.6), (37.2, 38, 38.7), (33, 42), 1, 0.092, 0.25, 0.1),
    "haemoglobin": Spread((119, 131, 144), (115, 128, 140), (50, 210), 0, 0.015, -0.2, -0.1),
    "leukocytes": Spread((8.2, 11.3, 14.7), (9.8, 13.1, 17.6), (0.3, 90), 1, 0.01, 0.55, 0.05, is_skewed=True),
    "crp": Spread((37, 91, 158), (52, 121, 200), (1, 600), 0, 0.01, 0.5, 0, is_skewed=True),
    "procalcitonin": Spread((0.05, 0.14, 0.56), (0.13, 0.5, 4.2), (0.01, 200), 2, 0, 0.7, 0.2, is_skewed=True),
    "nlr": Spread((4.7, 8, 14.3), (8.1, 13, 22.4), (0.2, 150), 1, 0.025, 0.7, 0.25, is_skewed=True),
    "lactate": Spread((1.2, 1.6, 2.1), (1.45, 1.9, 2.7), (0.4, 18), 2, 0.035, 0.3, 0.4, is_skewed=True),
}


def admission_cohort(n_stays: int = N_STAYS, seed: int = 1) -> pd.DataFrame:
    """A row per stay, in the catalogue's canonical units. Values are missing completely at random."""
    rng = np.random.default_rng(seed)
    has_sepsis = rng.permutation(n_stays) < round(n_stays * SEPSIS_SHARE)
    stays = pd.DataFrame(
        {
            "stay_id": [f"synthetic-{number:06d}" for number in range(1, n_stays + 1)],
            "sepsis_3": has_sepsis.astype(int),
            "sex": np.where(rng.random(n_stays) < MALE_SHARE, "male", "female"),
        }
    )
    inflammation, distress = rng.standard_normal((2, n_stays))
    for name, spread in SPREADS.items():
        own = np.sqrt(1 - spread.inflammation**2 - spread.distress**2) * rng.standard_normal(n_stays)
        z = spread.inflammation * inflammation + spread.distress * distress + own
        quartiles = np.where(has_sepsis[:, None], spread.with_sepsis, spread.without_sepsis).T
        low, median, high = np.log(quartiles) if spread.is_skewed else quartiles
        # A normal distribution, stretched smoothly to meet all three quartiles.
        lean = np.tanh(z / ndtri(0.75)) / np.tanh(1)
        values = median + z / ndtri(0.75) * ((high - low) / 2 + lean * ((high + low) / 2 - median))
        values = (np.exp(values) if spread.is_skewed else values).clip(*spread.limits).round(spread.decimals)
        stays[name] = np.where(rng.random(n_stays) < spread.missing, np.nan, values)
    return stays
