"""The rule for a table whose rows stay as they are: which columns are shared, and how each is rounded.

In full, a statistic can give a count back. An AUROC, for one, is a whole number over events times non-events.
"""

from collections.abc import Mapping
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


@dataclass(frozen=True)
class Columns:
    """Each text names columns, separated by spaces. A column that none names is NULL."""

    keys: str
    """Names and settings, which are shared as they are."""
    counts: str = ""
    """Counts of stays. The first is what the row's statistics rest on; with `n_events`, they compare two groups."""
    decimals: Mapping[str, int] = field(default_factory=dict)
    """Statistics, with the decimals that the report prints, so that none is rounded twice."""
    areas: str = ""
    """AUROCs and their like."""
    p_values: str = ""
    readings: str = ""
    """Medians, cut points and the like, to three digits."""
    quartiles: str = ""
    """The same, from twice as many patients."""
    coefficients: str = ""
    """Of a regression on many variables, which no table of counts determines. They are not rounded."""

    def __call__(self, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
        shared, counts = rows[self.keys.split()].copy(), self.counts.split()
        for name in counts:
            shared[name] = _count(rows, name, source)
        size = rows[counts[0]] if counts else pd.Series(source.once(_n_fitted), rows.index)
        is_enough = size >= source.limit
        if "n_events" in counts:
            is_enough &= (rows["n_events"] >= source.event_limit) & (size - rows["n_events"] >= source.limit)
        is_varied = is_enough & ~about_variable(rows, "is_rare", source)
        statistics: dict[str, ArrayLike] = {
            **{name: np.round(rows[name], d) for names, d in self.decimals.items() for name in names.split()},
            **{name: to_decimals(rows[name], area_decimals(rows, source)) for name in self.areas.split()},
            **{name: p_values(rows[name]) for name in self.p_values.split()},
            **{name: rows[name] for name in self.coefficients.split()},
        }
        for name, values in statistics.items():
            shared[name] = np.where(is_varied, values, np.nan)
        for names, is_shown in ((self.readings, is_enough), (self.quartiles, size >= 2 * source.limit)):
            for name in names.split():
                shared[name] = np.where(is_shown, readings(rows[name], _recorded_decimals(rows, source)), np.nan)
        if "note" in shared:
            # A note says why a value is NULL, and for a small group that says how small.
            shared["note"] = rows["note"].astype(object).where(is_varied | (size == 0), SUPPRESSED)
        return shared


def _count(rows: pd.DataFrame, name: str, source: Source) -> Floats:
    if name == "n_events":
        return shared_part(rows[name], rows["n_stays"], rows[name] >= source.event_limit)
    if "n_patients" in rows and name in ("n_stays", "n_patients"):
        return shared_count(rows[name], rows["n_patients"] >= MIN_COUNT)
    return shared_count(rows[name], rows[name] >= source.limit)


def without_telling_zeros(shared: pd.DataFrame, wholes: pd.DataFrame, source: Source) -> pd.DataFrame:
    """`wholes` has what each count is a part of. Among a few patients, the empty parts would tell where they are."""
    return shared.assign(**shared[wholes.columns].mask((wholes > 0) & (wholes < source.limit)))


def _n_fitted(source: Source) -> float:
    """The stays behind a table that does not count them: those of the frozen model, or else the training set."""
    sets = source.read("sample_accounting")
    sizes = [*source.read("frozen_model")["n_stays"], *sets.loc[sets["analysis_set"] == "training", "n_stays"], 0]
    return float(sizes[0])


def about_variable(rows: pd.DataFrame, kind: str, source: Source) -> Flags:
    is_about = np.zeros(len(rows), dtype=bool)
    for name in rows.columns.intersection(list(_VARIABLES)):
        is_about |= source.is_variable(kind, rows[name]).to_numpy()
    return is_about


def area_decimals(rows: pd.DataFrame, source: Source) -> Floats:
    """Three, or two where a third would resolve single pairs of stays, or single stays of a yes-or-no variable."""
    events = rounded(rows["n_events"])
    others = rounded(rows["n_stays"]) - events
    is_coarse = about_variable(rows, "is_binary", source) & (np.minimum(events, others) < MIN_BINARY_FOR_THREE_DECIMALS)
    return np.where(is_coarse | (events * others < MIN_PAIRS_FOR_THREE_DECIMALS), 2.0, 3.0)


def to_decimals(values: ArrayLike, decimals: ArrayLike) -> Floats:
    scale = 10.0 ** np.asarray(decimals, dtype=float)
    return np.asarray(np.round(np.round(np.asarray(values, dtype=float) * scale) / scale, 12))


def readings(values: ArrayLike, most_decimals: ArrayLike = 9) -> Floats:
    numbers = np.asarray(values, dtype=float)
    magnitude = np.floor(np.log10(np.abs(np.where(np.isfinite(numbers) & (numbers != 0), numbers, 1))))
    return to_decimals(numbers, np.minimum(2 - magnitude, most_decimals))


def _recorded_decimals(rows: pd.DataFrame, source: Source) -> ArrayLike:
    """A quartile of whole numbers that ends in .25 would tell the count's remainder by four."""
    for name in rows.columns.intersection(["field", "variable", "marker", "name"]):
        return rows[name].map(source.variables["decimals"]).astype(float).fillna(9)
    return 9


def p_values(values: ArrayLike) -> Floats:
    """To one digit, and never across the limit of significance."""
    exact = np.asarray(values, dtype=float)
    short = np.array([float(f"{value:.1g}") for value in exact])
    return np.where((exact < SIGNIFICANCE) & (short >= SIGNIFICANCE), SIGNIFICANCE - 0.01, short)
