"""Ranks scorers on the stays that all of them scored, since an AUROC also depends on whom it is measured on."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.stats.sample import Sample, shortfall

MIN_COMMON_SHARE = 0.5
"""The common stays must be at least this share of the first scorer's.

Otherwise a rarely measured marker would leave only a few unusual stays.
"""


def rank_scorers(candidates: Iterable[tuple[str, Sequence[Sample]]], min_events: int) -> pd.DataFrame:
    """Each candidate is a scorer with its repetitions. It joins the ranking, in turn, if enough common stays remain."""
    ranked: dict[str, Sequence[Sample]] = {}
    common: Sample | None = None
    for scorer, repetitions in candidates:
        own = repetitions[0]
        if common is None:
            common, fewest = own, MIN_COMMON_SHARE * len(own)
        elif len(both := common.take(np.isin(common.position, own.position))) < len(common):
            if len(both) < fewest or shortfall(len(both), int(both.outcome.sum()), min_events):
                continue
            common = both
        ranked[scorer] = repetitions
    if common is None:
        return pd.DataFrame()
    areas = pd.Series({scorer: _mean_auroc(repetitions, common) for scorer, repetitions in ranked.items()})
    areas = areas.round(12)  # so that equal areas tie, whatever the order of their sums
    rows = {"auroc_rank": areas.rank(method="min", ascending=False), "common_auroc": areas}
    return pd.DataFrame(rows).assign(n_common_stays=len(common)).reset_index(names="scorer")


def _mean_auroc(repetitions: Sequence[Sample], common: Sample) -> float:
    samples = (sample.take(np.isin(sample.position, common.position)) for sample in repetitions)
    return float(np.mean([auroc(sample.risk, sample.outcome, sample.weight) for sample in samples]))
