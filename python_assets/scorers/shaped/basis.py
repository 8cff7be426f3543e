"""The shapes that each marker's curve is made of, and the training stays' values of them."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Self

import numpy as np

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.scorers.index.energy import severity
from sepsimart.python_assets.scorers.shaped.knots import Knots
from sepsimart.python_assets.study.catalogue import Marker

HINGES = (-1, 0, 1)
N_SHAPES = 2 + len(HINGES)
"""A trend in the marker's declared direction comes first; the others are its bends."""
BLOCK_CELLS = 250_000


def marker_shapes(knots: Knots, marker: Marker) -> Floats:
    """Shape (knots, N_SHAPES). A bend is a hinge less half its slope, so that it favours neither end."""
    score = knots.normal_scores(knots.values)
    trend = knots.normal_scores(severity(knots.values, marker))
    return np.column_stack([trend, score, *(np.abs(score - hinge) / 2 for hinge in HINGES)])


class Basis:
    """The design matrix, made block by block so that memory stays near the size of the values.

    Its columns are a constant, the entropy-weighted sum, and each marker's shapes. Every shape is centred, is
    straight between knots and is 0 for a missing value, so the stored curves are exactly the fitted model.
    """

    def __init__(self, values: Floats, knots: Sequence[Knots], shapes: Sequence[Floats], deficits: Sequence[Floats]):
        """`deficits` has each marker's term of 1 − BEI at its knots."""
        self.n_stays, self.n_markers = values.shape
        sizes = [len(marker.values) for marker in knots]
        self._ends = np.cumsum(sizes)
        self._owner = np.repeat(np.arange(self.n_markers), sizes)
        centred = [
            table - np.average(table, axis=0, weights=marker.counts)
            for marker, table in zip(knots, map(np.column_stack, zip(deficits, shapes, strict=True)), strict=True)
        ]
        table = np.vstack(centred)
        self._deficit = table[:, 0]
        # One table for all markers. Its extra last row, of zeros, is where missing values point.
        self._shapes = np.vstack([table[:, 1:], np.zeros(N_SHAPES)])
        self._slopes = np.diff(self._shapes, axis=0, append=0)
        self._positions = np.empty(values.shape)
        self._index = np.zeros(self.n_stays)
        for column, marker in enumerate(knots):
            position = marker.position(values[:, column])
            self._positions[:, column] = np.nan_to_num(position + self._ends[column] - sizes[column], nan=len(table))
            self._index += np.nan_to_num(np.interp(position, np.arange(sizes[column]), centred[column][:, 0]))
        spread = self._index.std()
        scale = 1 / spread if spread > 1e-12 else 0
        self._index, self._deficit = self._index * scale, self._deficit * scale

    def of_stays(self, rows: slice) -> Self:
        part = copy(self)
        part._positions, part._index = self._positions[rows], self._index[rows]
        part.n_stays = len(part._index)
        return part

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        size = max(BLOCK_CELLS // (self.n_markers * N_SHAPES), 1000)
        for start in range(0, self.n_stays, size):
            rows = slice(start, start + size)
            knot = self._positions[rows].astype(np.intp)
            shapes = self._slopes.take(knot, axis=0)
            shapes *= (self._positions[rows] - knot)[:, :, None]
            shapes += self._shapes.take(knot, axis=0)
            yield rows, np.column_stack([np.ones(len(knot)), self._index[rows], shapes.reshape(len(knot), -1)])

    def curves(self, coefficients: Floats) -> list[Floats]:
        """Each marker's contribution at its knots."""
        own = coefficients[2:].reshape(self.n_markers, N_SHAPES)[self._owner]
        return np.split(coefficients[1] * self._deficit + (own * self._shapes[:-1]).sum(axis=1), self._ends[:-1])

    def log_odds(self, coefficients: Floats) -> Floats:
        heights = np.append(np.concatenate(self.curves(coefficients)), 0)
        rises = np.diff(heights, append=0)
        total = np.full(self.n_stays, coefficients[0])
        for positions in self._positions.T:
            knot = positions.astype(np.intp)
            total += heights[knot] + (positions - knot) * rises[knot]
        return total
