"""Whether the fitted scorers rank stays better than chance.

An interval holds the fit fixed, and with few events it often misses 0.5 on pure noise. A permutation test that repeats
the fit does not.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sepsimart.python_assets.analyses.evaluation.comparisons import holm
from sepsimart.python_assets.arrays import Flags, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.stats.delong import auroc, delong_variance
from sepsimart.python_assets.stats.sampling import sample_patients

FEW_EVENTS = 50
LEVEL = 0.025
"""The significance level. The test is one-sided, to match the lower end of a 95% interval."""
FIRST_PERMUTATIONS, MAX_PERMUTATIONS = 39, 119
"""Shuffles in the first round and in all. A score that beats the whole first round needs no second."""
MAX_COMMONER_STAYS = 1000
"""A refitting test keeps at most this many stays of the commoner outcome. More would add time but little power."""


def beats_chance(
    stays: Cohort, risks: pd.DataFrame, seed: int, folds: Ints | None = None, scorers: Iterable[Scorer[Any]] = ()
) -> pd.DataFrame:
    """A row per column of `risks`, which is NaN for an unscored stay. The p-values allow for testing them all.

    Out-of-fold risks come with each stay's fold and with the scorers that made them.
    """
    n_events = risks.notna().mul(stays.outcome, axis=0).sum()
    if min(n_events.min(), (risks.count() - n_events).min()) >= FEW_EVENTS:
        tests = _delong_tests(stays, risks)
    elif folds is None:
        tests = _permutation_tests(stays, np.zeros(len(stays), dtype=np.int64), lambda _: risks, seed)
        tests["method"] = "permutation"
    else:
        rows = _with_few_of_the_commoner_outcome(stays, seed)
        kept, fitted = folds[rows], [scorer for scorer in scorers if scorer.name in risks]
        tests = _permutation_tests(stays.take(rows), kept, lambda cohort: _out_of_fold(fitted, cohort, kept), seed)
        tests["method"] = "permutation_with_refit"
    return tests.assign(beats_chance=tests["p_value"] <= LEVEL).reset_index(names="scorer")


def _delong_tests(stays: Cohort, risks: pd.DataFrame) -> pd.DataFrame:
    areas, variances = np.array(
        [delong_variance(risks[name].to_numpy(), stays.outcome, stays.patients, stays.weights) for name in risks]
    ).T
    p_values = ndtr((0.5 - areas) / np.sqrt(np.maximum(variances, 1e-300)))
    return pd.DataFrame({"method": "delong", "n_permutations": 0, "p_value": holm(p_values)}, risks.columns)


def _permutation_tests(stays: Cohort, folds: Ints, score: Callable[[Cohort], pd.DataFrame], seed: int) -> pd.DataFrame:
    """Permutation p-values. Each scorer is compared with the best scorer on each shuffle (Westfall and Young)."""

    def aurocs(cohort: Cohort) -> "pd.Series[float]":
        areas = {name: auroc(risk.to_numpy(), cohort.outcome, cohort.weights) for name, risk in score(cohort).items()}
        return pd.Series(areas).fillna(0.5)

    observed, rng = aurocs(stays), np.random.default_rng(seed)
    n_as_good, n_permutations = observed * 0, observed * 0
    is_open = observed.notna()
    for done in range(1, MAX_PERMUTATIONS + 1):
        n_as_good += is_open & (aurocs(_shuffled(stays, folds, rng)).max() >= observed - 1e-12)
        n_permutations += is_open
        can_reach_level = (n_as_good + 1) / (MAX_PERMUTATIONS + 1) <= LEVEL
        is_open &= can_reach_level & ((n_as_good > 0) | (done < FIRST_PERMUTATIONS))
        if not is_open.any():
            break
    return pd.DataFrame({"n_permutations": n_permutations, "p_value": (n_as_good + 1) / (n_permutations + 1)})


def _shuffled(stays: Cohort, folds: Ints, rng: np.random.Generator) -> Cohort:
    """Outcomes shuffled among patients with as many stays, within each fold so that folds stay stratified."""
    patient, _ = pd.factorize(stays.patients)
    n_stays = np.bincount(patient)
    source = np.empty(len(stays), dtype=np.int64)
    source[np.lexsort((patient, n_stays[patient], folds))] = np.lexsort(
        (rng.permutation(len(n_stays))[patient], n_stays[patient], folds)
    )
    return replace(stays, stays=stays.stays.assign(outcome=stays.outcome[source], weight=stays.weights[source]))


def _out_of_fold(scorers: Sequence[Scorer[Any]], stays: Cohort, folds: Ints) -> pd.DataFrame:
    risks, sets = np.empty((len(stays), len(scorers))), {scorer.analysis_set for scorer in scorers}
    for fold in np.unique(folds):
        held_out = stays.take(folds == fold)
        training = {name: stays.take((folds != fold) & stays.members(name)) for name in sets}
        for column, scorer in enumerate(scorers):
            risks[folds == fold, column] = scorer.risk_score(scorer.refit(training[scorer.analysis_set]), held_out)
    return pd.DataFrame(risks, columns=[scorer.name for scorer in scorers])


def _with_few_of_the_commoner_outcome(stays: Cohort, seed: int) -> Flags:
    has_rarer = stays.outcome == (stays.outcome.mean() < 0.5)
    rows = np.isin(stays.patients, stays.patients[has_rarer])
    rows[~rows] = sample_patients(stays.patients[~rows], MAX_COMMONER_STAYS, seed)
    return rows
