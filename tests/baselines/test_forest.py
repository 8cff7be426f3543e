from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from sepsimart.python_assets.scorers.baselines import forest
from sepsimart.python_assets.scorers.baselines.forest import grow_forest


def sample(n, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, 3))
    return values, (rng.random(n) < expit(2 * values[:, 0] + values[:, 1] - 1)).astype(float), np.arange(n), np.ones(n)


def test_votes_agree_with_scikit_learns_forest():
    values, outcome, patients, weights = sample(200)
    new = sample(300, seed=1)[0]
    reference = RandomForestClassifier(300, class_weight="balanced", random_state=0).fit(values, outcome)
    ours, theirs = (
        grow_forest(values, outcome, patients, weights, 300, seed=0).vote(new),
        reference.predict_proba(new)[:, 1],
    )
    assert np.corrcoef(ours, theirs)[0, 1] > 0.98


def test_the_forest_depends_on_its_seed_and_not_on_threads_or_blocks(monkeypatch):
    data = sample(300)
    serial = grow_forest(*data, 60, seed=0)
    votes = serial.vote(data[0])
    monkeypatch.setattr(forest, "THREADS_FROM", 0)
    monkeypatch.setattr(forest, "ROWS_PER_BLOCK", 50)
    threaded = grow_forest(*data, 60, seed=0)
    assert len(threaded.trees) == 60
    np.testing.assert_array_equal(threaded.out_of_bag, serial.out_of_bag)
    np.testing.assert_array_equal(threaded.vote(data[0]), votes)
    assert not np.array_equal(grow_forest(*data, 60, seed=1).vote(data[0]), votes)


def test_shap_values_are_the_shapley_values_of_the_vote():
    values, outcome, patients, weights = sample(60)
    grown = grow_forest(values, outcome, patients, weights, 5, seed=0)

    def expected_vote(tree, stay, known, node=0):
        left, right = tree.children_left[node], tree.children_right[node]
        if left < 0:
            return tree.value[node].item()
        if tree.feature[node] in known:
            return expected_vote(tree, stay, known, left if stay[tree.feature[node]] <= tree.threshold[node] else right)
        weights = tree.weighted_n_node_samples[[left, right]]
        return np.average([expected_vote(tree, stay, known, child) for child in (left, right)], weights=weights)

    shapley = np.zeros(3)
    for order in permutations(range(3)):
        votes = [np.mean([expected_vote(tree, values[0], order[:k]) for tree in grown.trees]) for k in range(4)]
        shapley[list(order)] += np.diff(votes) / 6
    assert grown.shap_values(values[:1])[0] == pytest.approx(shapley)
