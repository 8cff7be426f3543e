"""A scorer's discrimination and calibration by month or quarter."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sepsimart.python_assets.stats.calibration import calibration_metrics
from sepsimart.python_assets.stats.delong import delong_interval
from sepsimart.python_assets.stats.estimate import Estimate
from sepsimart.python_assets.stats.proportions import proportion
from sepsimart.python_assets.stats.sample import Row, Sample, shortfall

MIN_MONTHLY = 20
"""Events, and non-events, that the median month needs for months to be shown."""
_CALIBRATION = ("calibration_slope", "calibration_in_the_large")


def calendar(
    time_zero: "pd.Series[pd.Timestamp]", outcome: "pd.Series[float]"
) -> tuple[str, "pd.Series[pd.Timestamp]"]:
    """Chooses months or quarters, and gives the first day of each stay's period."""
    by_month = outcome.dropna().groupby(time_zero.dt.to_period("M"))
    rarer = np.minimum(by_month.sum(), by_month.count() - by_month.sum())
    period = "month" if len(rarer) and np.median(rarer) >= MIN_MONTHLY else "quarter"
    return period, time_zero.dt.to_period(period[0].upper()).dt.start_time


def period_metrics(sample: Sample, starts: "pd.Series[pd.Timestamp]", min_events: int) -> Iterator[Row]:
    """`starts` has a row per stay of the cohort. A stay without a date is in no period."""
    own = pd.Series(starts.to_numpy()[sample.position])
    for start, rows in own.groupby(own).indices.items():
        stays = sample.take(np.asarray(rows))
        for metric, estimate in _estimates(stays, min_events).items():
            yield {"period_start": start, "metric": metric, **estimate._asdict(), **stays.counts}


def _estimates(stays: Sample, min_events: int) -> dict[str, Estimate]:
    too_few = shortfall(len(stays), int(stays.outcome.sum()), min_events)
    absent = Estimate(note=too_few if stays.has_probabilities else "the scorer gives no probabilities")
    calibration = {} if absent.note else calibration_metrics(stays)
    ranked = stays.risk, stays.outcome, stays.patients, stays.weight
    return {
        "auroc": Estimate(note=too_few) if too_few else delong_interval(*ranked),
        **{name: calibration.get(name, absent) for name in _CALIBRATION},
        "event_rate": proportion(stays.is_event, stays.patients, stays.weight),
        "mean_probability": Estimate(stays.mean(stays.probability)) if stays.has_probabilities else absent,
    }
