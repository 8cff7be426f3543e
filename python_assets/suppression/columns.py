"""The usual sharing rule: which columns of a table are shared, and how each is rounded.

Statistics are rounded too, since exact ones reveal counts: an AUROC is a whole number over events times non-events.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.suppression.counts import MIN_COUNT, SUPPRESSED, rounded, shared_count, shared_part
from sepsimart.python_assets.suppression.source import Source
from sepsimart.python_assets.verdicts import SIGNIFICANCE

MIN_PAIRS_FOR_THREE_DECIMALS = 1500
MIN_BINARY_FOR_THREE_DECIMALS = 500
_VARIABLES = ("scorer", "scorer_a", "scorer_b", "marker", "marker_a", "marker_b", "variable", "predictor")
WITH_EVENTS = "n_stays n_events"
"""The `counts` of a row whose statistics compare the stays that had the event with those that did not."""

Rule = Callable[[pd.DataFrame, Source], pd.DataFrame]
"""From a published table's rows to their shareable form. A row keeps its index, and a column left out is NULL."""


@dataclass(frozen=True)
class Columns:
    """Each field lists column names, separated by spaces. A column that is in no field becomes NULL."""

    keys: str
    """Names and settings, which are shared as they are."""
    counts: str = ""
    """Counts of stays. The row's statistics are hidden if the first is small, or if `n_events` or the rest of it is."""
    decimals: Mapping[str, int] = field(default_factory=dict)
    """Statistics, by the decimals to keep. Use those that the report prints, so that none is rounded twice."""
    areas: str = ""
    """AUROCs and similar areas, which get two or three decimals."""
    p_values: str = ""
    medians: str = ""
    """Medians, cut points and other values on a variable's own scale, to three significant digits."""
    quartiles: str = ""
    """Like `medians`, but they need twice as many patients."""
    coefficients: str = ""
    """Coefficients of a regression on many variables. No count can be worked out from them, so they are not rounded."""
    levels_of: str = ""
    """The column that names the variable of each row's `level`. The rows of rare levels are left out."""

    def __call__(self, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
        if self.levels_of:
            rows = source.without_rare_levels(rows, self.levels_of)
        shared, counts = rows[self.keys.split()].copy(), self.counts.split()
        for name in counts:
            shared[name] = _count(rows, name, source)
        size = rows[counts[0]] if counts else pd.Series(source.once(_n_fitted), rows.index)
        is_enough = size >= source.min_stays
        if "n_events" in counts:
            is_enough &= (rows["n_events"] >= source.min_events) & (size - rows["n_events"] >= source.min_stays)
        is_varied = is_enough & ~about_variable(rows, "is_rare", source)
        statistics: dict[str, ArrayLike] = {
            **{name: np.round(rows[name], d) for names, d in self.decimals.items() for name in names.split()},
            **{name: to_decimals(rows[name], area_decimals(rows, source)) for name in self.areas.split()},
            **{name: p_values(rows[name]) for name in self.p_values.split()},
            **{name: rows[name] for name in self.coefficients.split()},
        }
        for name, values in statistics.items():
            shared[name] = np.where(is_varied, values, np.nan)
        for names, is_shown in ((self.medians, is_enough), (self.quartiles, size >= 2 * source.min_stays)):
            for name in names.split():
                shared[name] = np.where(is_shown, three_digits(rows[name], _recorded_decimals(rows, source)), np.nan)
        if "note" in shared:
            # A small group's note could say how small it is.
            shared["note"] = rows["note"].astype(object).where(is_varied | (size == 0), SUPPRESSED)
        return shared


def _count(rows: pd.DataFrame, name: str, source: Source) -> Floats:
    if name == "n_events":
        return shared_part(rows[name], rows["n_stays"], rows[name] >= source.min_events)
    if "n_patients" in rows and name in ("n_stays", "n_patients"):
        return shared_count(rows[name], rows["n_patients"] >= MIN_COUNT)
    return shared_count(rows[name], rows[name] >= source.min_stays)


def hide_revealing_zeros(shared: pd.DataFrame, wholes: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Hides the counts whose total, in `wholes`, is small: even zeros would show where those few patients are."""
    return shared.assign(**shared[wholes.columns].mask((wholes > 0) & (wholes < source.min_stays)))


def _n_fitted(source: Source) -> float:
    """The sample size of a table that has no count: the frozen model's stays, or else the training set's."""
    sets = source.read("sample_accounting")
    sizes = [*source.read("frozen_model")["n_stays"], *sets.loc[sets["analysis_set"] == "training", "n_stays"], 0]
    return float(sizes[0])


def about_variable(rows: pd.DataFrame, kind: str, source: Source) -> Flags:
    is_about = np.zeros(len(rows), dtype=bool)
    for name in rows.columns.intersection(list(_VARIABLES)):
        is_about |= source.is_variable(kind, rows[name]).to_numpy()
    return is_about


def area_decimals(rows: pd.DataFrame, source: Source) -> Floats:
    """The decimals for each row's AUROC: 3, or 2 where a third would be precise enough to reveal a count."""
    events = rounded(rows["n_events"])
    others = rounded(rows["n_stays"]) - events
    is_coarse = about_variable(rows, "is_binary", source) & (np.minimum(events, others) < MIN_BINARY_FOR_THREE_DECIMALS)
    return np.where(is_coarse | (events * others < MIN_PAIRS_FOR_THREE_DECIMALS), 2.0, 3.0)


def to_decimals(values: ArrayLike, decimals: ArrayLike) -> Floats:
    scale = 10.0 ** np.asarray(decimals, dtype=float)
    return np.asarray(np.round(np.round(np.asarray(values, dtype=float) * scale) / scale, 12))


def three_digits(values: ArrayLike, most_decimals: ArrayLike = 9) -> Floats:
    numbers = np.asarray(values, dtype=float)
    magnitude = np.floor(np.log10(np.abs(np.where(np.isfinite(numbers) & (numbers != 0), numbers, 1))))
    return to_decimals(numbers, np.minimum(2 - magnitude, most_decimals))


def _recorded_decimals(rows: pd.DataFrame, source: Source) -> ArrayLike:
    """The decimals that each row's variable is recorded to.

    More would leak: a quartile of 7.25 tells the count modulo 4.
    """
    for name in rows.columns.intersection(["field", "variable", "marker", "name"]):
        return rows[name].map(source.variables["decimals"]).astype(float).fillna(9)
    return 9


def p_values(values: ArrayLike) -> Floats:
    """Rounds to one significant digit, but never across the significance level."""
    exact = np.asarray(values, dtype=float)
    short = np.array([float(f"{value:.1g}") for value in exact])
    return np.where((exact < SIGNIFICANCE) & (short >= SIGNIFICANCE), SIGNIFICANCE - 0.01, short)
