"""AUROC, AUPRC, F1 and the Brier score: the metrics whose intervals come from the bootstrap, or analytically."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.bootstrap import Draws, Ranking, percentile_interval
from sepsimart.python_assets.stats.delong import delong_interval
from sepsimart.python_assets.stats.estimate import Z_95, Estimate, average, with_interval
from sepsimart.python_assets.stats.repeats import clustered_variance
from sepsimart.python_assets.stats.sample import Sample


def overall_metrics(repetitions: Sequence[Sample], draws: Draws | None) -> dict[str, Estimate]:
    """Means over the repetitions, which share their draws. Without draws the intervals are analytic.

    F1 is NaN without alerts, and the Brier score without probabilities.
    """
    if draws is None:
        analytic = [_analytic(sample) for sample in repetitions]
        return {name: average([estimates[name] for estimates in analytic]) for name in analytic[0]}
    values = [_resampled(sample, draws) for sample in repetitions]
    means = {name: np.mean([value[name] for value in values], axis=0) for name in values[0]}
    return {name: percentile_interval(mean[0], mean[1:]) for name, mean in means.items()}


def _ratios(sample: Sample) -> dict[str, tuple[Floats, Floats]]:
    """For each metric that is a ratio of sums, each stay's part in the numerator and in the denominator."""
    return {
        "f1": (sample.weight * 2 * sample.alert * sample.outcome, sample.weight * (sample.alert + sample.outcome)),
        "brier": (sample.weight * (sample.probability - sample.outcome) ** 2, sample.weight),
    }


def _resampled(sample: Sample, draws: Draws) -> dict[str, Floats]:
    """Each metric on the sample itself, and then on every draw."""
    # Sorted by score, the sparse products below read memory in order, which is faster.
    sample = sample.take(np.argsort(-sample.risk, kind="stable"))
    ranking, ratios = Ranking(sample.risk, sample.is_event, sample.weight), _ratios(sample)
    parts = csr_array(np.concatenate(list(ratios.values())))
    values = defaultdict(list)
    for weights in chain([np.ones((len(sample), 1))], draws.weights(sample.patients)):
        sums = parts @ weights
        shares = sums[::2] / np.where(sums[1::2] > 0, sums[1::2], np.nan)
        for name, value in zip(("auroc", "auprc", *ratios), (*ranking.areas(weights), *shares), strict=True):
            values[name].append(value)
    return {name: np.concatenate(blocks) for name, blocks in values.items()}


def _analytic(sample: Sample) -> dict[str, Estimate]:
    estimates = {
        "auroc": delong_interval(sample.risk, sample.outcome, sample.patients, sample.weight),
        "auprc": _delta_interval(*_average_precision(sample), sample.patients),
    }
    for name, (numerator, denominator) in _ratios(sample).items():
        ratio = numerator.sum() / denominator.sum()
        estimates[name] = _delta_interval(ratio, (numerator - ratio * denominator) / denominator.sum(), sample.patients)
    return estimates


def _average_precision(sample: Sample) -> tuple[float, Floats]:
    """The average precision, and each stay's influence on it."""
    _, level = np.unique(-sample.risk, return_inverse=True)
    events, alerts = np.bincount(level, sample.weight * sample.outcome), np.cumsum(np.bincount(level, sample.weight))
    precision = np.cumsum(events) / alerts
    area = float(np.sum(events * precision) / events.sum())
    gain, cost = (np.cumsum((events * share / alerts)[::-1])[::-1] for share in (1 - precision, precision))
    derivative = np.where(sample.is_event, (precision - area + gain)[level], -cost[level]) / events.sum()
    return area, sample.weight * derivative


def _delta_interval(share: float, influence: Floats, patients: Ints) -> Estimate:
    """The delta method's interval, on the logit scale so that it stays between 0 and 1."""
    if not 0 < share < 1:
        return with_interval(share, share, share, "delta")
    margin = Z_95 * np.sqrt(clustered_variance(influence, patients)) / (share * (1 - share))
    return with_interval(share, expit(logit(share) - margin), expit(logit(share) + margin), "delta")
