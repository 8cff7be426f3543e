"""Fits a study's scorers, or loads them from its frozen model, and gives the rows of their tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Progress, silent
from sepsimart.python_assets.frames import explanation_rows
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.scorers.plain_data import NotPlainDataError, state_as_json
from sepsimart.python_assets.scorers.registry import scorers_of
from sepsimart.python_assets.scorers.validation import Fitted, Validated, validate, with_folds
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.schema import Study

Parts = Iterator[tuple[str, pd.DataFrame]]
"""A table's name and some of its rows."""

SCORED_KINDS = ("index", "learner", "comparator")
"""Those that score every stay. A single marker's score is in `marker_values`, and the others are only evaluated."""
STAYS_PER_PART = 20_000
STAYS_TO_TRY_A_STATE = 100


def fitted_tables(study: Study, cohort: Cohort, design: Design, progress: Progress = silent) -> Parts:
    def validated() -> Iterator[Validated[Any]]:
        for scorer in scorers_of(study, with_folds(cohort, design), progress):
            if scorer.learns:
                progress(f"fitting {scorer.name}")
            one = validate(scorer, cohort, design)
            yield replace(one, final=replace(one.final, training=scorer.fitted_on(cohort, one.final.training)))

    return _tables(validated(), cohort, progress)


def loaded_tables(
    study: Study, cohort: Cohort, in_sample: Flags, external: Flags, progress: Progress = silent
) -> Parts:
    """`in_sample` are the stays that the frozen model was fitted on, and `external` those that evaluate it."""
    model = frozen_model(study)
    types = {name: object if each.type == "category" else float for name, each in sorted(model.covariates.items())}
    covariates = cohort.covariates.reindex(columns=list(types)).astype(types)
    cohort = replace(cohort, stays=cohort.stays.assign(fold=0), covariates=covariates)

    def loaded() -> Iterator[Validated[Any]]:
        for scorer in scorers_of(study, cohort, progress):
            if entry := model.entry(scorer.name, scorer.recipe):
                numbers = (entry.description.intercept, entry.description.slope, entry.description.threshold)
                state, decision = scorer.from_data(model.data(entry)), Decision(*np.array(numbers, dtype=float))
            elif scorer.learns:
                continue
            else:
                # A comparator that training did not have only ranks the stays.
                state, decision = None, Decision(np.nan, np.nan, np.nan)
            seen = in_sample & (
                bool(scorer.training_set) | (cohort.stays["outcome_status"] != "ended_in_window").to_numpy()
            )
            fitted, rows = Fitted(scorer, state, decision, seen), external & cohort.members(scorer.analysis_set)
            yield Validated(fitted, fitted.predictions(cohort.take(rows), "external"), [("external", state, rows)])

    return _tables(loaded(), cohort, progress)


def _tables(scorers: Iterable[Validated[Any]], cohort: Cohort, progress: Progress) -> Parts:
    scored_here, some_stays = [], cohort.take(np.arange(len(cohort))[:STAYS_TO_TRY_A_STATE])
    for validated in scorers:
        final = validated.final
        yield "scorer_descriptions", final.description
        yield "scorer_predictions", validated.predictions
        yield from final.scorer.own_tables(validated, cohort).items()
        yield "scorer_states", _state_row(final, some_stays)
        if final.scorer.kind in SCORED_KINDS and not final.scorer.in_sql:
            scored_here.append(final)
    # A stay scores the same alone or in a batch, so a large cohort is scored and written in parts.
    for first in range(0, len(cohort), STAYS_PER_PART):
        rows = np.arange(first, min(first + STAYS_PER_PART, len(cohort)))
        stays = cohort.take(rows)
        progress(f"scoring stay {first + 1:,} of {len(cohort):,}")
        for final in scored_here:
            yield from _scores(final, stays, final.training[rows])


def _state_row(final: Fitted[Any], stays: Cohort) -> pd.DataFrame:
    state = note = None
    try:
        state = state_as_json(final.scorer, final.state, stays)
    except NotImplementedError:
        note = "it cannot turn into plain data"
    except NotPlainDataError as error:
        note = str(error)
    return pd.DataFrame([{"scorer": final.scorer.name, "recipe": final.scorer.recipe, "state": state, "note": note}])


def _scores(final: Fitted[Any], stays: Cohort, in_sample: Flags) -> Parts:
    values, is_imputed = final.scorer.term_values(final.state, stays)
    scores = final.scores(stays).assign(in_sample=in_sample, n_imputed=is_imputed.sum(axis=1).astype(int))
    scores = scores.dropna(subset="risk_score")
    if len(scores):
        contributions = final.scorer.explain(final.state, stays)
        yield "scorer_scores", scores
        yield "scorer_explanations", explanation_rows(scores[["scorer", "stay_id"]], contributions, values, is_imputed)
