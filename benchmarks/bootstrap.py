"""1,000 bootstrap AUROCs on 8,000 synthetic stays, against a loop over scikit-learn's roc_auc_score."""

from time import perf_counter

import numpy as np
from sklearn.metrics import roc_auc_score

from sepsimart.python_assets.stats.bootstrap import Draws, Ranking

N_STAYS, N_DRAWS, SEED = 8_000, 1_000, 42
TARGET = 25


def main() -> None:
    """Both sides draw the same resamples, on one thread, and the drawing is timed too."""
    rng = np.random.default_rng(0)
    is_event = rng.random(N_STAYS) < 0.2
    risk = rng.normal(size=N_STAYS) + is_event

    start = perf_counter()
    ranking, draws = Ranking(risk, is_event), Draws(N_STAYS, N_DRAWS, SEED)
    ours = np.concatenate([ranking.areas(weights)[0] for weights in draws.weights(np.arange(N_STAYS))])
    our_seconds = perf_counter() - start

    start = perf_counter()
    rng = np.random.default_rng(SEED)
    resamples = (rng.integers(N_STAYS, size=N_STAYS) for _ in range(N_DRAWS))
    looped = [roc_auc_score(is_event[rows], risk[rows]) for rows in resamples]
    loop_seconds = perf_counter() - start

    np.testing.assert_allclose(ours, looped, rtol=0, atol=1e-12)
    print(
        f"{N_DRAWS:,} bootstrap AUROCs on {N_STAYS:,} stays: {our_seconds:.3f} s against {loop_seconds:.2f} s for "
        f"roc_auc_score, {loop_seconds / our_seconds:.0f} times faster (target {TARGET}). Every draw agrees to 1e-12."
    )


if __name__ == "__main__":
    main()
