import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sepsimart.python_assets.analyses.evaluation.rankings import rank_scorers
from tests.support.scores import A, Y, sample_of, uniform


def test_a_scorer_gains_no_rank_by_skipping_the_hard_stays():
    is_easy = ((A > 0) == Y) | (uniform(7) < 0.2)
    worse = A + 1.5 * uniform(11)
    assert roc_auc_score(Y[is_easy], worse[is_easy]) > roc_auc_score(Y, A)
    candidates = {
        "whole": sample_of(A, Y),
        "choosy": sample_of(worse, Y).take(is_easy),
        "rare": sample_of(Y, Y).take(np.arange(100)),
    }
    found = rank_scorers(((name, [sample]) for name, sample in candidates.items()), min_events=10).set_index("scorer")
    assert found["auroc_rank"].to_dict() == {"whole": 1, "choosy": 2}
    assert found["common_auroc"]["whole"] == pytest.approx(roc_auc_score(Y[is_easy], A[is_easy]))
    assert set(found["n_common_stays"]) == {is_easy.sum()}
