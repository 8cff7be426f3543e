"""Tells a marker in the wrong unit from one that differs because the patients do."""

from itertools import permutations

import numpy as np

from sepsimart.python_assets.analyses.drift.distribution import Distribution
from sepsimart.python_assets.analyses.drift.stability import SIGNIFICANCE, stability_index
from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.study.catalogue import units_of

MIN_INDEX = 0.25
MAX_P_VALUE = 0.001
REMAINING_SHARE = 0.25
"""The share of the stability index that may remain after correcting the unit, since patients differ too."""


def unit_mistakes(marker: str | None) -> list[tuple[float, str, str]]:
    """What a value is multiplied by when it is declared in the first unit and really is in the second.

    Fahrenheit for Celsius is no factor, and is implausible anyway.
    """
    sizes = {unit.name: unit.multiply_by / unit.divide_by for unit in units_of(marker) if not unit.subtract_first}
    return [
        (sizes[said] / sizes[real], said, real) for said, real in permutations(sizes, 2) if sizes[said] != sizes[real]
    ]


def unit_factor(training: Distribution, catalogue_marker: str | None, values: Floats, patients: Ints) -> float:
    """The unit factor that the median has moved by, and whose removal restores the distribution; 1 for none."""
    current = training.recount(values, patients)
    shift = stability_index(training, current)
    if not (shift.value >= MIN_INDEX and shift.p_value < MAX_P_VALUE and training.median * current.median > 0):
        return 1
    moved, fitting = np.log(current.median / training.median), []
    for factor in _factors(catalogue_marker):
        if abs(moved - np.log(factor)) <= min(abs(np.log(factor)) / 3, np.log(2)):
            left = stability_index(training, training.recount(values / factor, patients))
            if left.value <= shift.value * (0.5 if left.p_value > SIGNIFICANCE else REMAINING_SHARE):
                fitting.append((left.value, factor))
    return min(fitting)[1] if fitting else 1


def _factors(marker: str | None) -> set[float]:
    """The factors that a wrong unit could cause. For a marker outside the catalogue, they are the metric prefixes."""
    if marker:
        return {factor for factor, _, _ in unit_mistakes(marker)}
    return {10.0**power for power in (-6, -3, -2, -1, 1, 2, 3, 6)}
