"""The shapes that the curves of one hour are made of, and the training stays' values of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.scorers.course.model import Curve
from sepsimart.python_assets.scorers.course.ridge import Matrix
from sepsimart.python_assets.scorers.course.summaries import BASELINE, Summaries, Summary
from sepsimart.python_assets.scorers.index.model import fit_index
from sepsimart.python_assets.scorers.shaped.basis import marker_shapes
from sepsimart.python_assets.scorers.shaped.knots import Knots
from sepsimart.python_assets.scorers.shaped.model import index_deficits
from sepsimart.python_assets.scorers.shaped.ridge import INTERCEPT_VARIANCE
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS, rounded_quantiles
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.settings import IndexSettings

BENT: tuple[Summary, ...] = ("recent", "last", "lowest", "highest", "readings_per_hour")
STRAIGHT: tuple[Summary, ...] = ("first", "first_hour", "is_measured")
TOTALS: tuple[Summary, ...] = ("total", "recent_total")
WORST = {"low_is_bad": ("lowest",), "high_is_bad": ("highest",), "two_sided": ("lowest", "highest")}
KNOT_SHARES = ndtr(np.linspace(-2.5, 2.5, 13))
KNOT_DIGITS = 5
MAX_LEVELS = 50
LEVEL_SCALE = 2
"""Of a level's indicator, so that an even split has a standard deviation of 1."""
MAX_BENT_MARKERS = 80
"""In a larger panel only the recent mean has bends, since a fit's time grows with the cube of the coefficients."""
DECIMALS = 6

# Prior variances of log-odds per standard deviation, before the stays have their say.
MARKER_VARIANCE = 0.04**2
COVARIATE_VARIANCE = 0.125**2
INDEX_VARIANCE = 0.4**2
N_INDICES = 3


@dataclass
class Shapes:
    """Those of one summary, at its knots. All are centred, straight between knots, and 0 for a missing value."""

    variable: str
    summary: Summary
    knots: list[float] | list[str]
    counts: Floats
    table: Floats
    """A row per knot. A number's first column is its normal score, and a category has a column per level."""
    positions: Floats
    """Each stay's value as a fractional knot number."""
    is_paired: bool = False
    """Whether it stands for its variable in pairs."""
    indices: Floats = field(init=False)
    """Its part in each of the indices that the fit shrinks towards."""

    def __post_init__(self) -> None:
        self.table, self.indices = self.centred(self.table), np.zeros((len(self.knots), N_INDICES))

    @property
    def is_category(self) -> bool:
        return isinstance(self.knots[0], str)

    def centred(self, table: Floats) -> Floats:
        return np.asarray(table - self.counts @ table / self.counts.sum())

    def of_stays(self, table: Floats) -> Matrix:
        """A row for each column of a table of heights at the knots."""
        positions = np.where(np.isnan(self.positions), len(table), self.positions)
        knot, heights = positions.astype(np.intp), np.vstack([table, np.zeros(table.shape[1])]).T.astype(np.float32)
        rises = np.diff(heights, append=heights[:, -1:])
        return heights.take(knot, axis=1) + rises.take(knot, axis=1) * (positions - knot).astype(np.float32)


class Basis:
    """The rows of its design are a constant, the indices, and each summary's shapes."""

    def __init__(
        self,
        summaries: Summaries,
        panel: Sequence[Marker],
        patients: Ints,
        outcome: Floats,
        settings: IndexSettings,
    ) -> None:
        markers = {marker.name: marker for marker in panel}
        self.shapes = [
            shapes
            for name, own in summaries.items()
            for summary, is_bent in _wanted(name, markers)
            if (shapes := _shapes(name, summary, own[summary], patients, is_bent=is_bent))
        ]
        for shapes in self.shapes:
            shapes.is_paired = shapes.summary == ("recent" if shapes.variable in markers else "last")
        _add_indices([each for each in self.shapes if each.variable in markers], markers, summaries, outcome, settings)
        indices = np.zeros((N_INDICES, len(outcome)))
        for shapes in (each for each in self.shapes if each.indices.any()):
            indices += shapes.of_stays(shapes.indices)
        self.index_scales = np.array([1 / spread if spread > 1e-6 else 0 for spread in indices.std(axis=1)])
        self._indices = indices * self.index_scales[:, None]
        columns = [
            (
                shapes.variable,
                "level" if shapes.is_category else f"{shapes.summary} {column > 0}",
                shapes.variable in markers,
            )
            for shapes in self.shapes
            for column in range(shapes.table.shape[1])
        ]
        self.variances = np.array(
            [INTERCEPT_VARIANCE, *[INDEX_VARIANCE] * N_INDICES]
            + [MARKER_VARIANCE if is_marker else COVARIATE_VARIANCE for *_, is_marker in columns]
        )
        # The constant and the indices are group 0, whose variances stay as they are.
        fixed: list[object] = [""] * (1 + N_INDICES)
        self.kinds = pd.factorize(pd.Series(fixed + [column[1:] for column in columns]))[0]
        self.owners = pd.factorize(pd.Series(fixed + [column[0] for column in columns]))[0]

    def design(self) -> Matrix:
        own = (shapes.of_stays(shapes.table) for shapes in self.shapes)
        return np.vstack([np.ones(self._indices.shape[1]), self._indices, *own], dtype=np.float32)

    def curves(self, coefficients: Floats, paired: set[str]) -> list[Curve]:
        """The curves that these coefficients make. `paired` are the variables that are in a pair."""
        of_indices, first, curves = coefficients[1 : 1 + N_INDICES] * self.index_scales, 1 + N_INDICES, []
        for shapes in self.shapes:
            own, first = coefficients[first : first + shapes.table.shape[1]], first + shapes.table.shape[1]
            has_scores = shapes.is_paired and shapes.variable in paired and not shapes.is_category
            curves.append(
                Curve(
                    variable=shapes.variable,
                    summary=shapes.summary,
                    knots=shapes.knots,
                    contributions=(shapes.table @ own + shapes.indices @ of_indices).round(DECIMALS).tolist(),
                    normal_scores=shapes.table[:, 0].round(DECIMALS).tolist() if has_scores else None,
                )
            )
        return curves


def _wanted(name: str, markers: dict[str, Marker]) -> Iterator[tuple[Summary, bool]]:
    """A variable's summaries, each with whether its curve may bend."""
    if name not in markers:
        yield "hour" if name == BASELINE else "last", True
        return
    for summary in BENT + TOTALS * (markers[name].take == "sum"):
        yield summary, summary == "recent" or len(markers) <= MAX_BENT_MARKERS
    yield from ((summary, False) for summary in STRAIGHT)


def _shapes(name: str, summary: Summary, values: NDArray[Any], patients: Ints, *, is_bent: bool) -> Shapes | None:
    """None where the values do not make two groups of ten patients."""
    if values.dtype == object:
        sizes = pd.Series(patients).groupby(values).agg(["nunique", "size"])
        sizes = sizes[sizes["nunique"] >= MIN_PATIENTS].nlargest(MAX_LEVELS, "nunique").sort_index()
        if len(sizes) < 2:
            return None
        codes = sizes.index.get_indexer(pd.Index(values))
        positions = np.where(codes < 0, np.nan, codes)
        return Shapes(
            name, summary, list(sizes.index), sizes["size"].to_numpy(float), LEVEL_SCALE * np.eye(len(sizes)), positions
        )
    # Rounded, or else the means of nearly equal readings would give knots so close that the curve is a cliff.
    sizes = np.abs(values[(values > 0) | (values < 0)])
    decimals = KNOT_DIGITS - int(np.ceil(np.log10(np.median(sizes)))) if len(sizes) else 0
    quantiles = rounded_quantiles(values.astype(float).round(decimals), patients, KNOT_SHARES)
    if len(quantiles.values) < 2:
        return None
    knots = Knots(quantiles.values, quantiles.counts.astype(float))
    table = marker_shapes(knots, Marker(name, name, "", "high_is_bad"))[:, 1:]
    n_shapes = table.shape[1] if is_bent and len(knots.values) > 2 else 1
    return Shapes(name, summary, knots.values.tolist(), knots.counts, table[:, :n_shapes], knots.position(values))


def _add_indices(
    shapes: Sequence[Shapes], markers: dict[str, Marker], summaries: Summaries, outcome: Floats, settings: IndexSettings
) -> None:
    """Three sums over the markers, each with one coefficient, on which a small cohort falls back.

    The first is the shaped index's own: the entropy-weighted sum of the worst values. The second adds up how far the
    recent means lie in their bad direction, and the third how far they lie from the median either way.
    """
    worst = []
    for each in shapes:
        marker = markers[each.variable]
        if each.summary in (("total",) if marker.take == "sum" else WORST[marker.direction]):
            worst.append(each)
        if each.summary == "recent":
            trend, score, *_ = marker_shapes(Knots(np.array(each.knots), each.counts), marker).T
            each.indices[:, 1:] = each.centred(np.column_stack([trend, np.abs(score)]))
    if worst:
        values = np.column_stack([summaries[each.variable][each.summary] for each in worst])
        index = fit_index(values, outcome, [markers[each.variable] for each in worst], settings)
        knots = {column: Knots(np.array(each.knots), each.counts) for column, each in enumerate(worst)}
        for each, deficits in zip(worst, index_deficits(index, knots), strict=True):
            each.indices[:, 0] = each.centred(deficits)
