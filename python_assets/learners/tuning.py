"""Grid search on the study's folds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from itertools import product
from threading import get_ident
from typing import Literal

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Progress
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters, Trial
from sepsimart.python_assets.learners.predictors import Training
from sepsimart.python_assets.stats.decision import fit_decision
from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.study.models import Setting
from sepsimart.python_assets.threads import MAX_THREADS, run_all


@dataclass(frozen=True)
class Tuned:
    parameters: Parameters
    """The chosen setting, fitted on every training stay."""
    threshold: float
    """Youden's, on that setting's out-of-fold log-odds."""
    grid: pd.DataFrame


def tune(
    algorithm: Algorithm,
    settings: Sequence[Setting],
    training: Training,
    criterion: Literal["log_loss", "auroc"],
    seed: int,
    progress: Progress,
) -> Tuned:
    out_of_fold = cross_validate(algorithm, settings, training, seed, progress)
    grid = summarise_folds(out_of_fold, training)
    # Log loss also settles ties in AUROC.
    preference = [grid["mean_log_loss"], *([-grid["mean_auroc"]] if criterion == "auroc" else [])]
    best = int(np.lexsort(preference)[0])
    grid = grid.assign(grid_point=grid.index + 1, settings=[json.dumps(setting) for setting in settings])
    return Tuned(
        algorithm.fit(training, settings[best], seed),
        fit_decision(out_of_fold[best], training.outcome, training.weights, is_log_odds=True).threshold,
        grid.assign(is_chosen=grid.index == best),
    )


def cross_validate(
    algorithm: Algorithm, settings: Sequence[Setting], training: Training, seed: int, progress: Progress
) -> Floats:
    """Out-of-fold log-odds, of shape (settings, stays)."""
    # Before the threads start, since two of them must not import one package at once.
    import_module(algorithm.library)
    folds = training.held_out()

    @lru_cache(MAX_THREADS)
    def trial_on(fold: int, _thread: int) -> Trial:
        # One for each thread, since the boosters' binned data is not safe to share between them.
        return algorithm.trial(training.take(~folds[fold]), training.inputs.take(folds[fold]), seed)

    def try_out(task: tuple[int, list[int]]) -> list[Floats]:
        fold, points = task
        return trial_on(fold, get_ident())([settings[point] for point in points])

    tasks = list(product(range(len(folds)), _paths(settings, algorithm.path_key)))
    out_of_fold = np.empty((len(settings), len(training.outcome)))
    results = run_all(try_out, tasks, "fits", progress, parallel=len(training.outcome) >= algorithm.parallel_from)
    for (fold, points), log_odds in zip(tasks, results, strict=True):
        out_of_fold[np.ix_(np.array(points), folds[fold])] = log_odds
    return out_of_fold


def summarise_folds(out_of_fold: Floats, training: Training) -> pd.DataFrame:
    """For log-odds of shape (candidates, stays), the mean and SD over the folds of the log loss and the AUROC."""
    losses, aurocs = [], []
    for held_out in training.held_out():
        log_odds, outcome, weights = out_of_fold[:, held_out], training.outcome[held_out], training.weights[held_out]
        losses.append(np.average(np.logaddexp(0, log_odds) - outcome * log_odds, axis=1, weights=weights))
        aurocs.append([auroc(candidate, outcome, weights) for candidate in log_odds])
    loss, area = pd.DataFrame(losses), pd.DataFrame(aurocs)
    return pd.DataFrame(
        {"mean_log_loss": loss.mean(), "sd_log_loss": loss.std(), "mean_auroc": area.mean(), "sd_auroc": area.std()}
    )


def _paths(settings: Sequence[Setting], path_key: str | None) -> list[list[int]]:
    """The grid's points in groups that differ only in this setting."""
    groups: dict[tuple[object, ...], list[int]] = {}
    for point, setting in enumerate(settings):
        groups.setdefault(tuple(value for name, value in setting.items() if name != path_key), []).append(point)
    return list(groups.values())
