"""The fitted shaped index, and its scores in NumPy. The result gate compares the SQL scores with these."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.interpolate import make_lsq_spline
from scipy.special import logit

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.model import IndexModel, fit_index, is_covered
from sepsimart.python_assets.scorers.shaped.basis import Basis, marker_shapes
from sepsimart.python_assets.scorers.shaped.knots import Knots, place_knots
from sepsimart.python_assets.scorers.shaped.ridge import fit_ridge
from sepsimart.python_assets.stats.quantiles import Quantiles
from sepsimart.python_assets.study.settings import IndexSettings
from sepsimart.python_assets.threads import one_blas_thread

CURVE_COLUMNS = ["marker", "knot", "value", "contribution", "n_stays"]


@dataclass(frozen=True)
class ShapedModel:
    """Methods take a frame with a column per marker of the panel, in canonical units."""

    baseline: float
    """The log-odds of a stay whose every term is 0. NaN where training lacked events or non-events."""
    curves: pd.DataFrame
    """A row per marker and knot: the table `shaped_curves`."""
    effective_parameters: float
    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The table `shaped_markers`, which only the final fit has."""

    def redrawn(self, quantiles: Mapping[str, Quantiles], training: pd.DataFrame) -> Self:
        """The same curves with their knots moved to the rounded quantiles, by least squares over the training stays."""
        rows = []
        for name, curve in self.curves.groupby("marker", sort=False):
            knots = quantiles[str(name)]
            values = np.sort(training[name].dropna())
            fitted = np.interp(values, curve["value"], curve["contribution"])
            ends = knots.values[[0, -1]]
            heights = make_lsq_spline(values.clip(*ends), fitted, np.r_[ends[0], knots.values, ends[1]], k=1).c
            rows += _curve_rows(str(name), knots.values, heights, knots.counts)
        return replace(self, curves=pd.DataFrame(rows, columns=CURVE_COLUMNS))

    def contributions(self, markers: pd.DataFrame) -> pd.DataFrame:
        """Each marker's term: straight between knots and level beyond them; 0 if missing or without a curve."""
        terms = {name: np.zeros(len(markers)) for name in markers.columns}
        for name, curve in self.curves.groupby("marker"):
            terms[str(name)] = np.nan_to_num(np.interp(markers[name], curve["value"], curve["contribution"]))
        return pd.DataFrame(terms, index=markers.index)

    def log_odds(self, markers: pd.DataFrame) -> Floats:
        """NaN for a stay with too little of the panel."""
        # Summed marker by marker, so that a stay's score has the same bits alone or in a batch.
        total = self.baseline + sum(self.contributions(markers).to_numpy().T)
        return np.where(is_covered(markers.to_numpy()), total, np.nan)

    def marker_table(self, training: pd.DataFrame) -> pd.DataFrame:
        """The table `shaped_markers`."""
        n_observed, has_curve = training.count(), training.columns.isin(self.curves["marker"])
        note = pd.Series("too few training patients differ in it", index=training.columns)
        note = note.mask(training.nunique() == 1, "constant in training")
        note = note.mask(n_observed == 0, "never observed in training")
        table = {
            "importance": self.contributions(training).abs().mean(),
            "n_observed": n_observed,
            "note": note.mask(has_curve),
        }
        return pd.DataFrame(table).reset_index(names="marker")


def fit_shaped(training: Cohort, settings: IndexSettings, left_out: Collection[str] = ()) -> ShapedModel:
    """Fit on stays of the index set: a known outcome, and enough of the panel."""
    values, outcome, patients, panel = training.markers.to_numpy(), training.outcome, training.patients, training.panel
    no_curves = pd.DataFrame(columns=CURVE_COLUMNS)
    if not 0 < outcome.sum() < len(outcome):
        return ShapedModel(np.nan, no_curves, np.nan)
    knots = {
        column: placed
        for column, marker in enumerate(panel)
        if marker.name not in left_out and (placed := place_knots(values[:, column], patients))
    }
    if not knots:
        return ShapedModel(float(logit(np.average(outcome, weights=training.weights))), no_curves, 0)
    with one_blas_thread():
        basis = Basis(
            values[:, list(knots)],
            list(knots.values()),
            [marker_shapes(placed, panel[column]) for column, placed in knots.items()],
            index_deficits(fit_index(values, outcome, panel, settings), knots),
        )
        # A patient's stays are not independent evidence, so together the stays count as many as the patients.
        fit = fit_ridge(basis, outcome, training.weights * (len(np.unique(patients)) / training.weights.sum()))
    rows = [
        row
        for (column, placed), curve in zip(knots.items(), basis.curves(fit.coefficients), strict=True)
        for row in _curve_rows(panel[column].name, placed.values, curve, placed.counts.astype(int))
    ]
    curves = pd.DataFrame(rows, columns=CURVE_COLUMNS)
    return ShapedModel(float(fit.coefficients[0]), curves, float(fit.effective_parameters[1:].sum()))


def _curve_rows(marker: str, values: Floats, heights: Floats, counts: Ints) -> list[tuple[object, ...]]:
    return [(marker, number, *knot) for number, knot in enumerate(zip(values, heights, counts, strict=True), start=1)]


def index_deficits(index: IndexModel, knots: dict[int, Knots]) -> list[Floats]:
    """Each marker's weight times its lost energy, at its knots."""
    grid = np.full((max(len(placed.values) for placed in knots.values()), len(index.panel)), np.nan)
    for column, placed in knots.items():
        grid[: len(placed.values), column] = placed.values
    deficits = np.nan_to_num(index.column("weight") * (1 - index.energies(grid)))
    return [deficits[: len(placed.values), column] for column, placed in knots.items()]
