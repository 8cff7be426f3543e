"""What makes a count too small to show, alone or as the difference of counts that are shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Flags, Floats

MIN_COUNT = 10
MIN_FOR_QUARTILES = 20

Point = tuple[float, ...]
"""Counts that belong together, such as the events and the non-events above a cut."""


def is_small(counts: ArrayLike) -> Flags:
    size = np.abs(np.asarray(counts, dtype=float))
    return np.asarray((size > 0) & (size < MIN_COUNT))


def has_small(counts: ArrayLike) -> Flags:
    """For each row of a table of counts."""
    return np.asarray(is_small(counts).any(axis=1))


def any_small(*counts: float) -> bool:
    return any(0 < abs(count) < MIN_COUNT for count in counts)


def has_enough(n_stays: ArrayLike, n_events: ArrayLike) -> Flags:
    """Whether a statistic that compares events with non-events rests on enough of both."""
    stays, events = np.asarray(n_stays, dtype=float), np.asarray(n_events, dtype=float)
    return np.asarray((events >= MIN_COUNT) & (stays - events >= MIN_COUNT))


def grain(denominator: ArrayLike) -> Floats:
    """A step so coarse that a rate rounded to it fits every denominator near the true one."""
    size = np.asarray(denominator, dtype=float)
    return np.select([size >= 1010, size >= 110, size >= 30], [0.001, 0.01, 0.05], 0.1)


def round_to(values: ArrayLike, step: ArrayLike) -> Floats:
    steps = np.asarray(step, dtype=float)
    return np.asarray(np.round(np.round(np.asarray(values, dtype=float) / steps) * steps, 6))


def blurred(share: ArrayLike, denominator: ArrayLike) -> Floats:
    """A share of a known denominator, rounded to a step of at least MIN_COUNT stays."""
    size, steps = np.asarray(denominator, dtype=float), (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
    return round_to(share, np.select([size * step >= MIN_COUNT for step in steps], steps, np.nan))


def without_counts(rate: ArrayLike, denominator: ArrayLike, is_denominator_shown: ArrayLike) -> Floats:
    """An event rate whose events are hidden. Times a known denominator it would give them back."""
    return np.where(is_denominator_shown, blurred(rate, denominator), round_to(rate, grain(denominator)))


def three_digits(values: Iterable[float]) -> Floats:
    return np.array([float(f"{value:.3g}") for value in values])


def shown_parts(parts: Sequence[Floats], hidden: Flags, *, total_is_shown: bool) -> Flags:
    """Which rows of a partition can be shown. Each array of `parts` is one count over the rows.

    The rows left out can be added up from the total, so their sum must not be small either, and one alone would not be
    hidden at all. Where the total is itself a secret, one row must go so that the rest do not add up to it.
    """
    counts = np.array(parts, dtype=float)
    sizes = counts.sum(axis=0)
    hidden = hidden | is_small(counts).any(axis=0)
    while True:
        lacking = is_small(counts[:, hidden].sum(axis=1))
        n_hidden = np.count_nonzero(hidden & (sizes > 0))
        is_exposed = n_hidden == (1 if total_is_shown else 0)
        helps = ~hidden & ((counts[lacking] > 0).any(axis=0) if lacking.any() else sizes > 0)
        if not (lacking.any() or is_exposed) or not helps.any():
            return ~hidden
        hidden[np.flatnonzero(helps)[sizes[helps].argmin()]] = True


def shown_outcomes(
    n_stays: Floats, n_events: Floats, hidden: tuple[Flags, Flags], total_is_shown: tuple[bool, bool]
) -> tuple[Flags, Flags]:
    """The rows of a partition whose stays can be shown, and those whose events can be shown too."""
    stays = shown_parts([n_stays], hidden[0], total_is_shown=total_is_shown[0])
    return stays, shown_parts([n_events, n_stays - n_events], hidden[1] | ~stays, total_is_shown=total_is_shown[1])


@dataclass
class Ladder:
    """Running totals along one ranking or one time axis. Any two that are shown can be subtracted."""

    points: list[Point] = field(default_factory=list)

    def fits(self, point: Point) -> bool:
        return not self.points or not is_small(np.subtract(self.points, point)).any()

    def admit(self, point: Point) -> bool:
        if not self.fits(point):
            return False
        self.points.append(point)
        return True


def lies_on(point: Point, path: Floats) -> bool:
    """Whether a point can be a cut of the ranking that `path` follows: it holds each of its cuts, or lies within it."""
    gaps = path - np.array(point)
    return bool(((gaps >= 0).all(axis=1) | (gaps <= 0).all(axis=1)).all())


def pools(counts: Iterable[float]) -> list[int]:
    """Numbers neighbouring rows into pools of at least MIN_COUNT; all 0 where there are too few for one."""
    numbers, pool, filled = [], 1, 0.0
    for count in counts:
        numbers.append(pool)
        filled += count
        if filled >= MIN_COUNT:
            pool, filled = pool + 1, 0.0
    return [min(number, pool - 1) for number in numbers]
