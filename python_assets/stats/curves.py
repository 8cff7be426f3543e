"""ROC, precision-recall and decision curves, of a size that does not grow with the cohort."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.stats.sample import Sample

MAX_STEPS = 200
PERCENTS = np.arange(1, 100)
FOCUS_PERCENTS = (20, 40)


def curve_points(sample: Sample) -> pd.DataFrame:
    """Points of the ROC and precision-recall curves, evenly spaced along the ROC curve, from (0, 0)."""
    levels, level = np.unique(-sample.risk, return_inverse=True)

    def running(amounts: Floats) -> Floats:
        return np.asarray(np.r_[0, np.cumsum(np.bincount(level, amounts))])

    true, false = running(sample.weight * sample.outcome), running(sample.weight * (1 - sample.outcome))
    kept = np.arange(len(true))
    if len(levels) > MAX_STEPS:
        kept = np.unique(np.searchsorted(true / true[-1] + false / false[-1], np.linspace(0, 2, MAX_STEPS + 1)))
    true, false = true[kept], false[kept]
    return pd.DataFrame(
        {
            "point": np.arange(len(kept)),
            "risk_score": np.r_[np.nan, -levels][kept],
            "n_true_positive": running(sample.outcome)[kept].astype(np.int64),
            "n_false_positive": running(1 - sample.outcome)[kept].astype(np.int64),
            "sensitivity": true / true[-1],
            "false_positive_rate": false / false[-1],
            "ppv": np.r_[np.nan, true[1:] / (true + false)[1:]],
        }
    )


def decision_curve(sample: Sample) -> pd.DataFrame:
    """The net benefit of treating each stay whose probability reaches the threshold."""
    thresholds = PERCENTS / 100
    n_reached = np.searchsorted(thresholds, sample.probability, side="right")

    def treated(amounts: Floats) -> Floats:
        return np.cumsum(np.bincount(n_reached, amounts, minlength=len(thresholds) + 1)[:0:-1], dtype=float)[::-1]

    true, false = treated(sample.weight * sample.outcome), treated(sample.weight * (1 - sample.outcome))
    odds, rate = thresholds / (1 - thresholds), sample.mean(sample.outcome)
    return pd.DataFrame(
        {
            "threshold": thresholds,
            "n_true_positive": treated(sample.outcome).astype(np.int64),
            "n_false_positive": treated(1 - sample.outcome).astype(np.int64),
            "net_benefit": (true - false * odds) / sample.weight.sum(),
            "net_benefit_treat_all": rate - (1 - rate) * odds,
            "net_benefit_treat_none": 0.0,
            "in_focus_range": np.clip(PERCENTS, *FOCUS_PERCENTS) == PERCENTS,
        }
    )
