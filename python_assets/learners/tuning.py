"""Grid search on the study's folds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from itertools import count, product, takewhile
from threading import Event, get_ident
from typing import Literal, NamedTuple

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


class Search(NamedTuple):
    algorithm: Algorithm
    settings: Sequence[Setting]


class _Fit(NamedTuple):
    search: int
    fold: int
    points: list[int]
    """The positions in the grid of the settings that this one fit gives results for."""


def tune(
    search: Search, out_of_fold: Floats, training: Training, criterion: Literal["log_loss", "auroc"], seed: int
) -> Tuned:
    algorithm, settings = search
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


def cross_validate(searches: Sequence[Search], training: Training, seed: int, progress: Progress) -> list[Floats]:
    """Each search's out-of-fold log-odds, of shape (settings, stays).

    A learner whose fits are mostly Python gets one thread, while the others use the remaining cores.
    """
    folds, n_stays = training.held_out(), len(training.outcome)
    out_of_fold = [np.empty((len(settings), n_stays)) for _, settings in searches]
    tasks: list[list[_Fit]] = []
    for number, (algorithm, settings) in enumerate(searches):
        # Before the threads start, since two of them must not import one package at once.
        import_module(algorithm.library)
        fits = [_Fit(number, *fit) for fit in product(range(len(folds)), _paths(settings, algorithm.path_key))]
        if n_stays >= algorithm.parallel_from:
            tasks.extend([fit] for fit in fits)
        else:
            tasks.insert(0, fits)  # one long task, so it starts first

    @lru_cache(MAX_THREADS)
    def trial_on(search: int, fold: int, _thread: int) -> Trial:
        # One for each thread, since the boosters' binned data is not safe to share between them.
        return searches[search].algorithm.trial(training.take(~folds[fold]), training.inputs.take(folds[fold]), seed)

    n_fits, n_done, has_ended = sum(map(len, tasks)), count(1), Event()

    def try_out(fits: list[_Fit]) -> None:
        for search, fold, points in takewhile(lambda _: not has_ended.is_set(), fits):
            log_odds = trial_on(search, fold, get_ident())([searches[search].settings[point] for point in points])
            out_of_fold[search][np.ix_(np.array(points), folds[fold])] = log_odds
            progress(f"fit {next(n_done)} of {n_fits}")

    try:
        run_all(try_out, tasks)
    finally:
        has_ended.set()  # after an interrupt, a thread does not go on with its list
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
