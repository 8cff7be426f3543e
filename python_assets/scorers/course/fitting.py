"""Fits the course score at a few anchor hours, which share the pairs that matter most."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.course.basis import Basis
from sepsimart.python_assets.scorers.course.follow_up import every_hour, outcomes_at
from sepsimart.python_assets.scorers.course.model import CourseModel
from sepsimart.python_assets.scorers.course.pairs import Draft, draft_fit, pairs_allowed
from sepsimart.python_assets.scorers.course.summaries import summarise
from sepsimart.python_assets.stats.decision import fit_decision
from sepsimart.python_assets.study.settings import IndexSettings

ANCHOR_SHARES = (1, 1 / 2, 1 / 4, 1 / 12, 0)
"""Of the window. The anchors are closer at its start, where each hour adds most."""
MAX_ROWS_PER_OUTCOME = 15_000
HINDSIGHT = 0.3
"""An earlier hour's target is this share of the risk at the last anchor, and for the rest the outcome itself."""


@dataclass(frozen=True)
class Recipe:
    window: tuple[int, int]
    within_hours: int | None = None
    index: IndexSettings = IndexSettings()  # noqa: RUF009 (it is frozen)
    seed: int = 0

    @property
    def first_hour(self) -> int:
        return max(self.window[0], 0) + 1

    @property
    def anchors(self) -> list[int]:
        """The latest first."""
        zero = self.first_hour - 1
        return sorted({zero + max(ceil((self.window[1] - zero) * share), 1) for share in ANCHOR_SHARES}, reverse=True)


class Sample(NamedTuple):
    """What one anchor is fitted on: rows of the training stays, each at an hour."""

    anchor: int
    rows: Ints
    hours: Ints
    outcome: Floats
    weights: Floats


def fit_course(stays: Cohort, recipe: Recipe, anchors: Sequence[int]) -> CourseModel:
    assert stays.readings
    variables, start = list(stays.predictors.columns), recipe.window[0]
    samples = [sample for sample in _samples(stays, recipe, anchors) if 0 < sample.outcome.sum() < len(sample.rows)]
    if not samples:
        return CourseModel(start=start, variables=variables, fits=[], threshold=None)
    n_events = max(len(np.unique(stays.patients[sample.rows[sample.outcome == 1]])) for sample in samples)
    n_pairs = pairs_allowed(n_events)
    drafts: list[Draft] = []
    log_odds, hindsight = [], np.full(len(stays), np.nan)
    for sample in samples:
        summaries = summarise(stays.readings, variables, stays.stays.index.to_numpy()[sample.rows], sample.hours, start)
        basis = Basis(summaries, stays.panel, stays.patients[sample.rows], sample.outcome, recipe.index)
        # The later risk is the outcome's expected value with less noise, so each stay tells an earlier fit more.
        later = hindsight[sample.rows]
        target = sample.outcome + HINDSIGHT * np.nan_to_num(later - sample.outcome)
        weights = sample.weights * (1 + HINDSIGHT * np.mean(~np.isnan(later)))
        draft, fitted = draft_fit(sample.anchor, basis, target, weights, has_pairs=n_pairs > 0)
        # Only the last anchor gives these risks, and not if it was thinned: events would then have one more often.
        if not drafts and np.bincount(sample.outcome.astype(int)).max() < MAX_ROWS_PER_OUTCOME:
            hindsight[sample.rows] = expit(fitted)
        drafts.append(draft)
        log_odds.append(fitted)
    strengths = sum((draft.strengths for draft in drafts), Counter[str]())
    chosen = {term for term, _ in strengths.most_common(n_pairs)}
    outcome, weights = (np.concatenate([getattr(each, name) for each in samples]) for name in ("outcome", "weights"))
    threshold = fit_decision(np.concatenate(log_odds), outcome, weights, is_log_odds=True).threshold
    fits = [draft.with_only(chosen) for draft in reversed(drafts)]
    return CourseModel(start=start, variables=variables, fits=fits, threshold=round(threshold, 2))


def _samples(stays: Cohort, recipe: Recipe, anchors: Sequence[int]) -> Iterator[Sample]:
    last_hours, rng = stays.stays["last_hour"].to_numpy(dtype=np.int64), np.random.default_rng(recipe.seed)
    for anchor in anchors[:1] if recipe.within_hours else anchors:
        if recipe.within_hours:
            # Few events follow any one hour, so one fit serves all hours. A stay gives it a row every `within_hours`,
            # which counts each event once. Stays start at different hours, so that every hour has rows.
            step = min(recipe.within_hours, anchor - recipe.first_hour + 1)
            rows, hours = every_hour(last_hours, recipe.first_hour + rng.permutation(len(stays)) % step, step)
        else:
            rows = np.flatnonzero(last_hours >= anchor)
            hours = np.full(len(rows), anchor)
        outcome, weights = outcomes_at(stays.stays, rows, hours, recipe.window[1], recipe.within_hours)
        kept, weights = _thinned(outcome, weights, rng)
        if len(kept):
            # A patient's stays are not independent evidence, so together the stays count as many as the patients.
            weights *= len(np.unique(stays.patients[rows[kept]])) / len(np.unique(rows[kept]))
            yield Sample(anchor, rows[kept], hours[kept], outcome[kept], weights)


def _thinned(outcome: Floats, weights: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """The rows with a known outcome, or a sample of them where there are many. Their weights keep the event rate."""
    sides = [np.flatnonzero(outcome == side) for side in (0, 1)]
    thinning = np.array([max(len(side) / MAX_ROWS_PER_OUTCOME, 1) for side in sides])
    kept = np.sort(np.concatenate([rng.permutation(side)[:MAX_ROWS_PER_OUTCOME] for side in sides]))
    scaled = weights[kept] * thinning[outcome[kept].astype(int)] / thinning.min()
    return kept, scaled / weights[kept].mean() if len(kept) else scaled
