"""Which scorers are compared, in which family, and Holm's correction within each."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.stats.delong import Difference, delong_test
from sepsimart.python_assets.stats.sample import Sample, shortfall


class Pair(NamedTuple):
    scorer_a: str
    scorer_b: str
    family: str


def planned_pairs(scorers: pd.DataFrame) -> Iterator[Pair]:
    """The pairs of scorers to test. They follow from the scorers' kinds alone, never from their results."""

    def of_kind(*kinds: str) -> list[str]:
        return sorted(scorers.loc[scorers["kind"].isin(kinds), "scorer"])

    models, baselines, comparators = of_kind("index", "learner"), of_kind("baseline"), of_kind("comparator")
    variants = scorers[scorers["twin_of"].isin(scorers["scorer"])]
    families = {
        "between_models": combinations(models, 2),
        "against_comparators": product(models, comparators),
        "against_markers": product(models, of_kind("marker")),
        "against_baselines": product(models, baselines),
        "between_baselines": [*combinations(baselines, 2), *product(baselines, comparators)],
    }
    sensitivity = sorted(zip(variants["twin_of"], variants["scorer"], strict=True))
    yield from (Pair(a, b, "sensitivity") for a, b in sensitivity)
    for family, pairs in families.items():
        yield from (Pair(a, b, family) for a, b in pairs if not {(a, b), (b, a)}.intersection(sensitivity))


def compare(a: Sample, b: Sample, min_events: int) -> Difference:
    """DeLong's test on the stays that both scored."""
    in_b, in_a = np.isin(a.position, b.position), np.isin(b.position, a.position)
    outcome = a.outcome[in_b]
    if note := shortfall(len(outcome), int(outcome.sum()), min_events):
        return Difference(len(outcome), int(outcome.sum()), note=note)
    return delong_test(a.risk[in_b], b.risk[in_a], outcome, a.patients[in_b], a.weight[in_b])


def holm(p_values: Floats) -> Floats:
    """Holm's adjusted p-values. A test that could not be made stays NaN and does not count."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
