"""A synthetic cohort shaped like the index paper's: its 17 markers, their gaps, and about its mortality."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.study.catalogue import catalogue


class _Spread(NamedTuple):
    median: float
    log_sd: float
    severity: float
    """Its correlation with how ill the patient is; negative where low is bad."""
    inflammation: float = 0.0
    missing: float = 0.0


# Typical values in sepsis. The shares missing of lactate and D-dimer are the paper's.
_MARKERS = {
    "lactate": _Spread(2.4, 0.6, 0.6, missing=0.42),
    "ptx3": _Spread(45, 1.2, 0.55, 0.4),
    "urea": _Spread(12, 0.6, 0.55, missing=0.02),
    "il10": _Spread(25, 1.4, 0.5, 0.5),
    "il8": _Spread(70, 1.3, 0.5, 0.5),
    "sil1r2": _Spread(22, 0.6, 0.5, 0.3),
    "map": _Spread(78, 0.2, -0.3, missing=0.02),
    "pf_ratio": _Spread(290, 0.35, -0.35, missing=0.06),
    "d_dimer": _Spread(1900, 1.0, 0.5, missing=0.47),
    "il6": _Spread(250, 1.8, 0.3, 0.7),
    "crp": _Spread(150, 0.6, 0.05, 0.5, missing=0.02),
    "il18": _Spread(450, 0.6, 0.3, 0.3),
    "il1ra": _Spread(4000, 1.3, 0.3, 0.6),
    "tnf_alpha": _Spread(35, 0.8, 0.25, 0.6),
    "platelets": _Spread(180, 0.5, -0.2),
}
_FOLLOWED_TO_DAY_5 = ("ptx3", "sil1r2", "il6", "il8", "il10", "il18")


def index_cohort(n_stays: int = 135, seed: int = 7) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    severity, inflammation = rng.normal(size=(2, n_stays))

    def noise(scale: float = 1) -> Floats:
        return rng.normal(0, scale, n_stays)

    age = np.clip(np.round(72 + 3 * severity + noise(12)), 19, 98)
    malignancy = rng.random(n_stays) < 0.25
    died = _highest(severity + 0.03 * age + 0.4 * malignancy + noise(0.8), 0.34)
    days = np.where(died, np.minimum(np.ceil(rng.weibull(0.8, n_stays) * 18 * np.exp(-0.4 * severity)), 90), 90)
    is_lost = _highest(noise() * (days > 5), 0.22)
    stays = pd.DataFrame(
        {
            "stay": [f"synthetic-{number:03d}" for number in range(1, n_stays + 1)],
            "age": age.astype(int),
            "sex": rng.choice(["female", "male"], n_stays),
            "septic_shock": np.where(_highest(severity + noise(), 0.27), "yes", "no"),
            "malignancy": np.where(malignancy, "yes", "no"),
            "status": np.where(is_lost, "", np.where(died, "dead", "alive")),
            "days": pd.Series(days, dtype="Int64").mask(is_lost),
            "sofa": np.clip(np.round(np.exp(1.55 + 0.28 * severity + noise(0.35))), 2, 20).astype(int),
            "gcs": np.clip(15 - np.ceil(np.maximum(severity + noise(1.1) - 1.1, 0) * 3), 3, 15).astype(int),
        }
    )
    has_day_5 = (days > 5) & (rng.random(n_stays) < 0.66)
    for name, spread in _MARKERS.items():
        own = np.sqrt(1 - spread.severity**2 - spread.inflammation**2)
        level = spread.log_sd * (spread.severity * severity + spread.inflammation * inflammation + noise(own))
        # Clinicians order fewer tests for patients who look well.
        stays[name] = _reading(name, level).mask(_highest(noise() - 0.3 * severity, spread.missing))
        if name in _FOLLOWED_TO_DAY_5:
            recovery = spread.log_sd * (np.where(died, -0.1, -0.9) + noise(0.5))
            stays[f"{name}_day5"] = _reading(name, level + recovery).where(has_day_5)
    return _with_laboratory_remarks(stays)


def _highest(values: Floats, share: float) -> Flags:
    return np.asarray(values.argsort().argsort() >= len(values) * (1 - share) - 0.5)


def _reading(marker: str, log_ratio_to_median: Floats) -> "pd.Series[float]":
    low, high = catalogue()[marker].plausible or (0, np.inf)
    return pd.Series(np.clip(_MARKERS[marker].median * np.exp(log_ratio_to_median), low, high)).round(1)


def _with_laboratory_remarks(stays: pd.DataFrame) -> pd.DataFrame:
    """A few cells as real exports have them, so that the demo shows what is set aside."""
    stays = stays.astype({"il10": object, "urea": object, "map": object})
    stays.loc[stays["il10"] < 2, "il10"] = "<2"
    stays.loc[stays["urea"].isna(), "urea"] = "haemolysed"
    stays.loc[stays["map"].isna().idxmax(), "map"] = 780
    return stays
