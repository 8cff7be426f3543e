"""A random forest of scikit-learn's trees, each grown on a bootstrap sample of patients.

RandomForestClassifier draws stays, so its out-of-bag votes come from trees that saw the same patient's other stays.
On a small cohort it also spends four fifths of its time on checks that it repeats for each tree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.special import logit
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.threads import run_all

# Trees grow in full below twice this many stays, and keep about that size above, which bounds memory and SHAP's cost.
MAX_LEAVES = 250
TREES_PER_BATCH = 25
ROWS_PER_BLOCK = 20_000
# Below this many stays the time goes in Python, where threads only get in each other's way.
ROWS_PER_SHAP_CALL = 10
THREADS_FROM = 1000


@dataclass(frozen=True)
class Forest:
    trees: Sequence[Any]
    """scikit-learn `Tree` structures, whose leaves hold the class-balanced share of events."""
    out_of_bag: Floats
    """Each training stay's log-odds from the trees that never saw its patient; NaN if there is none."""

    def vote(self, values: Floats) -> Floats:
        """The trees' mean share of events."""
        blocks = np.array_split(_single(values), len(values) // ROWS_PER_BLOCK + 1)
        votes = _threads(len(values))(delayed(self._total)(block) for block in blocks)
        return np.asarray(np.concatenate(votes) / len(self.trees))

    def log_odds(self, values: Floats) -> Floats:
        return _log_odds(self.vote(values), len(self.trees))

    def shap_values(self, values: Floats) -> Floats:
        """Path-dependent TreeSHAP. A stay's values add up to its vote less the trees' mean root value."""
        # shap keeps an error of its import for good, and with it every caller's variables. A new thread has none.
        [shap] = run_all(import_module, ["shap"])

        trees = [
            {
                "children_left": tree.children_left,
                "children_right": tree.children_right,
                "children_default": tree.children_left,
                "features": tree.feature,
                "thresholds": tree.threshold,
                "values": tree.value[:, 0] / len(self.trees),
                "node_sample_weight": tree.weighted_n_node_samples,
            }
            for tree in self.trees
        ]
        explainer = shap.TreeExplainer({"trees": trees, "input_dtype": np.float32})
        # shap holds the interpreter's lock for a whole call, and until that ends nothing can stop the run.
        blocks = np.array_split(_single(values), max(len(values) // ROWS_PER_SHAP_CALL, 1))
        return np.concatenate([explainer.shap_values(block) for block in blocks], dtype=float).reshape(values.shape)

    def _total(self, block: NDArray[np.float32]) -> Floats:
        total = np.zeros(len(block))
        for tree in self.trees:
            total += tree.predict(block)[:, 0]
        return total


def grow_forest(values: Floats, outcome: Floats, patients: Ints, weights: Floats, n_trees: int, seed: int) -> Forest:
    """Trees are seeded and summed in fixed batches, so the forest is the same on any number of threads."""
    single, patient = _single(values), np.unique(patients, return_inverse=True)[1]
    rate = np.average(outcome, weights=weights)
    balanced = weights * np.where(outcome == 1, 0.5 / rate, 0.5 / (1 - rate))
    batches = _threads(len(values))(
        delayed(_grow_batch)(single, outcome, patient, balanced, min(TREES_PER_BATCH, n_trees - first), [seed, first])
        for first in range(0, n_trees, TREES_PER_BATCH)
    )
    trees, totals, counts = zip(*batches, strict=True)
    voters = np.sum(counts, axis=0)
    vote = np.sum(totals, axis=0) / np.where(voters > 0, voters, np.nan)
    return Forest([tree for batch in trees for tree in batch], _log_odds(vote, n_trees))


def _grow_batch(
    values: NDArray[np.float32], outcome: Floats, patient: Ints, weights: Floats, n_trees: int, seed: list[int]
) -> tuple[list[Any], Floats, Floats]:
    """The trees, and each stay's sum and count of out-of-bag votes."""
    rng, n_patients = np.random.RandomState(seed), patient.max() + 1
    # On a 0/1 outcome, squared error chooses the same splits as Gini impurity, with half the overhead.
    grower = DecisionTreeRegressor(
        max_features="sqrt", min_samples_leaf=max(len(values) // MAX_LEAVES, 1), random_state=rng
    )
    trees, total, count = [], np.zeros(len(values)), np.zeros(len(values))
    with config_context(skip_parameter_validation=True):
        for _ in range(n_trees):
            draws = np.bincount(rng.randint(n_patients, size=n_patients), minlength=n_patients)[patient]
            tree = grower.fit(values, outcome, sample_weight=draws * weights, check_input=False).tree_
            unseen = draws == 0
            total[unseen] += tree.predict(values[unseen])[:, 0]
            count += unseen
            trees.append(tree)
    return trees, total, count


def _log_odds(vote: Floats, n_trees: int) -> Floats:
    """Half a vote is added to each side, so that a unanimous forest stays finite."""
    return np.asarray(logit((vote * n_trees + 0.5) / (n_trees + 1)))


def _single(values: Floats) -> NDArray[np.float32]:
    largest = np.finfo(np.float32).max
    return np.ascontiguousarray(np.clip(values, -largest, largest), dtype=np.float32)


def _threads(n_stays: int) -> Parallel:
    return Parallel(n_jobs=-1 if n_stays >= THREADS_FROM else 1, backend="threading")
