"""A booster's tree, and its pruning, after which no split or leaf describes a single patient."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.learners.predictors import Training
from sepsimart.python_assets.stats.quantiles import has_enough, nearest_points

COUNT_STEP = 5
"""TreeSHAP needs each leaf's size. Exact sizes of overlapping leaves could be subtracted, so they are rounded."""


@dataclass(frozen=True)
class Leaf:
    log_odds: float
    n_stays: int = 0


@dataclass(frozen=True)
class Branch:
    column: int
    cut: float
    """A value below it goes left."""
    left: "Tree"
    right: "Tree"

    @property
    def n_stays(self) -> int:
        return self.left.n_stays + self.right.n_stays


Tree = Leaf | Branch


def branches(tree: Tree) -> list[Branch]:
    return [tree, *branches(tree.left), *branches(tree.right)] if isinstance(tree, Branch) else []


class Pruner:
    """Moves each cut to the nearest split point, and drops a split that leaves under ten patients on a side."""

    def __init__(self, training: Training, points: Mapping[str, Floats]) -> None:
        inputs = training.inputs
        self.patients, self.columns = training.patients, np.ascontiguousarray(inputs.matrix().T)
        self.ranked = np.sort(self.columns)
        self.points = [points[inputs.names[at]] if level is None else np.array([0.5]) for at, level in inputs.columns]

    def prune(self, tree: Tree) -> Tree:
        return self._pruned(tree, np.arange(len(self.patients)))

    def _pruned(self, tree: Tree, rows: Ints) -> Tree:
        if isinstance(tree, Leaf):
            return Leaf(tree.log_odds, COUNT_STEP * round(len(rows) / COUNT_STEP))
        [cut] = nearest_points(np.array([tree.cut]), self.points[tree.column], self.ranked[tree.column]).tolist()
        is_left = self.columns[tree.column, rows] < cut
        left, right = rows[is_left], rows[~is_left]
        if has_enough(self.patients[left]) and has_enough(self.patients[right]):
            return Branch(tree.column, cut, self._pruned(tree.left, left), self._pruned(tree.right, right))
        larger = max((tree.left, left), (tree.right, right), key=lambda side: len(np.unique(self.patients[side[1]])))
        return self._pruned(larger[0], rows)
