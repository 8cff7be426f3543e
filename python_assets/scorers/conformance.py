"""The checks that every scorer must pass: ours in the tests, and a user's through `sepsimart.check_scorer`."""

from contextlib import suppress
from dataclasses import astuple, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import draw_design
from sepsimart.python_assets.scorers.own.code import UsersCode
from sepsimart.python_assets.scorers.own.scorer import OwnScorer
from sepsimart.python_assets.scorers.plain_data import NotPlainDataError, adds_up, are_equal, state_as_json
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.study.catalogue import Marker, catalogue
from sepsimart.python_assets.study.settings import Validation

STAYS_SCORED_ALONE = 5


def check_scorer(
    scorer: object, markers: pd.DataFrame, outcome: ArrayLike, covariates: pd.DataFrame | None = None
) -> None:
    """Raise an AssertionError unless a `Scorer`, or a scikit-learn classifier, behaves as a run needs it to.

    It is fitted on 70% of the stays and tried on the others. `markers` and `covariates` have a row per stay, in the
    order of `outcome`, which is 1, 0, or NaN for a stay to leave out. A covariate that is no number is a category.
    """
    known = pd.Series(np.asarray(outcome)).astype("Float64").astype(float)
    others = (markers[[]] if covariates is None else covariates).reset_index(drop=True)
    if not len(markers) == len(others) == len(known) or set(known.dropna()) != {0, 1}:
        raise ValueError("Give one outcome for each row, with both 1 for an event and 0 for none.")
    types = {name: float if pd.api.types.is_numeric_dtype(column) else object for name, column in others.items()}
    cohort = Cohort(
        panel=tuple(catalogue().get(name) or Marker(name, name, "", "high_is_bad") for name in markers.columns),
        stays=pd.DataFrame(
            {"stay_id": known.index.astype(str), "patient": known.index, "outcome": known, "weight": 1.0}
        ),
        markers=markers.reset_index(drop=True).astype(float),
        covariates=others.astype(types).where(others.notna(), np.nan),
        comparators=others[[]],
        sets=pd.DataFrame({"outcome_known": known.notna()}),
    )
    if problems := conformance_problems(OwnScorer(scorer, UsersCode("scorer", seed=0)), cohort):
        raise AssertionError(f"The scorer breaks the contract: {'; '.join(problems)}.")


def conformance_problems(scorer: Scorer[Any], cohort: Cohort) -> list[str]:
    """Each rule of the contract that the scorer breaks on these stays."""
    design = draw_design(cohort, "outcome_known", Validation(folds=2, holdout=0.3), np.zeros(len(cohort), dtype=bool))
    final, held_out = validate(scorer, cohort, design).final, cohort.take(design.holdout)
    risk, changed = scorer.risk_score(final.state, held_out), _changed(cohort, design.holdout)
    alone = [scorer.risk_score(final.state, held_out.take(np.array([at])))[0] for at in range(STAYS_SCORED_ALONE)]
    backwards = scorer.risk_score(final.state, held_out.take(np.arange(len(held_out))[::-1]))[::-1]
    other_outcomes = scorer.risk_score(final.state, replace(held_out, stays=changed.stays[design.holdout]))
    again = validate(scorer, changed, design).final
    rules = {
        "it scores no stay": not np.isnan(risk).all(),
        "a stay's score depends on the other stays that are scored with it": (
            are_equal(np.array(alone), risk[:STAYS_SCORED_ALONE]) and are_equal(backwards, risk)
        ),
        "its explanations do not add up to its risk scores": adds_up(scorer.explain(final.state, held_out), risk),
        "its scores depend on the outcome of the stays that it scores": are_equal(other_outcomes, risk),
        "it learns from held-out stays, or gives another result each time that it is fitted": (
            are_equal(scorer.risk_score(again.state, held_out), risk)
            and are_equal(np.array(astuple(again.decision)), np.array(astuple(final.decision)))
        ),
    }
    problems = [problem for problem, holds in rules.items() if not holds]
    try:
        with suppress(NotImplementedError):
            state_as_json(scorer, final.state, held_out)
    except NotPlainDataError as error:
        problems.append(str(error))
    return problems


def _changed(cohort: Cohort, rows: Flags) -> Cohort:
    """These stays get the opposite outcome, and larger markers."""
    outcome = np.where(rows, 1 - cohort.outcome, cohort.outcome)
    markers = cohort.markers.mul(np.where(rows, 1.5, 1), axis=0)
    return replace(cohort, stays=cohort.stays.assign(outcome=outcome), markers=markers)
