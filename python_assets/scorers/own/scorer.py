"""A user's scorer or estimator as a run uses it: copied for each fit, kept from held-out outcomes, and checked."""

import json
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import JsonValue

from sepsimart.python_assets.arrays import Flags, Floats, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.scorers.own.code import BadPredictionError, UsersCode
from sepsimart.python_assets.scorers.own.estimator import EstimatorScorer, is_classifier
from sepsimart.python_assets.scorers.own.probes import Probes, record_probes
from sepsimart.python_assets.scorers.plain_data import NotPlainDataError, adds_up, as_json
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.scorers.validation import out_of_fold_risk
from sepsimart.python_assets.stats.decision import Decision, fit_decision
from sepsimart.python_assets.study.frozen import Strict
from sepsimart.python_assets.study.schema import Study

INNER_FOLDS = 3


@dataclass(frozen=True)
class OwnFit:
    scorer: Scorer[Any]
    """A copy of the user's, since its `fit` may also have set attributes."""
    state: Any
    probes: Probes | None = None
    """Only a final fit that can be frozen has them."""


class OwnData(Strict):
    data: JsonValue
    """What the user's `to_data` gave."""
    probes: Probes


class OwnScorer(Scorer[OwnFit | None]):
    """Its state is None where the training stays lack events or non-events."""

    is_thread_safe = False
    data_schema = OwnData

    def __init__(self, given: object, code: UsersCode) -> None:
        if not (isinstance(given, Scorer) or is_classifier(given)):
            what = f"the class {given.__name__} itself" if isinstance(given, type) else type(given).__name__
            raise code.mistake(f"must be a scikit-learn classifier or a sepsimart.Scorer, and not {what}.")
        self.given: Scorer[Any] = given if isinstance(given, Scorer) else EstimatorScorer(given, code.seed)
        self.code, self.name = code, code.name
        self.label, self.is_log_odds = str(self.given.label), self.given.is_log_odds

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> Iterator["OwnScorer"]:
        """Only the study file says which code runs. A model file gives no more than the state."""
        for name, reference in study.scorers.items():
            entry = frozen_model(study).entry(name, "own") if study.frozen else None
            if entry or not study.frozen:
                code, given = UsersCode.load(name, reference, study.file, study.validation.seed)
                scorer = cls(given, replace(code, columns=(*cohort.markers.columns, *cohort.covariates.columns)))
                if entry:
                    scorer._require_frozen_scores(scorer.from_data(entry.state), cohort)
                yield scorer

    def fit(self, stays: Cohort) -> OwnFit | None:
        if not 0 < stays.outcome.sum() < len(stays):
            return None
        scorer = self._copy()
        return OwnFit(scorer, self.code.call("failed to fit", scorer.fit, deepcopy(stays)))

    def final_fit(self, stays: Cohort) -> OwnFit | None:
        if state := self.fit(stays):
            with suppress(NotImplementedError, NotPlainDataError):
                # From its data, so that the probes' scores tell nothing of the patients that the data does not.
                restored = self._restore(self._users_data(state))
                return replace(state, probes=record_probes(partial(self.risk_score, restored), stays))
        return state

    def decide(self, state: OwnFit | None, stays: Cohort) -> Decision:
        """From out-of-fold scores, since it may memorise its training stays."""

        def fit_and_score(seen: Flags) -> Floats:
            return self.risk_score(self.fit(stays.take(seen)), stays.take(~seen))

        risk = out_of_fold_risk(fit_and_score, stays.outcome, stays.patients, INNER_FOLDS, self.code.seed)
        decision = fit_decision(risk, stays.outcome, stays.weights, is_log_odds=self.is_log_odds)
        return replace(decision, intercept=0.0, slope=1.0) if self.is_log_odds else decision

    def risk_score(self, state: OwnFit | None, stays: Cohort) -> Floats:
        if state is None or not len(stays):
            return np.full(len(stays), np.nan)

        def checked() -> Floats:
            risk = _in_order(state.scorer.risk_score(state.state, _without_outcomes(stays)), stays)
            if np.shape(risk) != (len(stays),):
                raise BadPredictionError(
                    f"it gave the shape {np.shape(risk)} for {len(stays)} stays, not one number each."
                )
            numbers = pd.Series(np.asarray(risk)).to_numpy(dtype=float, na_value=np.nan)
            if np.isinf(numbers).any():
                raise BadPredictionError("it gave an infinite score. Give NaN for a stay that cannot be scored.")
            return numbers

        return self.code.call("failed to score", checked)

    def explain(self, state: OwnFit | None, stays: Cohort) -> pd.DataFrame:
        if state is None or type(state.scorer).explain is Scorer.explain:
            return super().explain(state, stays)

        def checked() -> pd.DataFrame:
            terms = _in_order(state.scorer.explain(state.state, _without_outcomes(stays)), stays)
            if not (isinstance(terms, pd.DataFrame) and len(terms) == len(stays) and terms.columns.is_unique):
                raise BadPredictionError("explain must give a data frame with a row per stay and a column per term.")
            return terms.set_axis(stays.markers.index).rename(columns=str).astype(float)

        terms = self.code.call("failed to explain", checked)
        # Outside a run, `check_scorer` reports this together with the other rules.
        if self.code.files and not adds_up(terms, self.risk_score(state, stays)):
            raise self.code.mistake("has explanations that do not add up to its risk scores. Is `baseline` missing?")
        return terms

    def to_data(self, state: OwnFit | None) -> Any:
        if not state:
            raise NotImplementedError
        data = self._users_data(state)
        if not state.probes:
            raise NotPlainDataError("it scores none of the synthetic stays that would show a change of its code")
        return {"data": data, "probes": state.probes.model_dump()}

    def from_data(self, data: Any) -> OwnFit:
        return replace(self._restore(data["data"]), probes=Probes.model_validate(data["probes"]))

    def _users_data(self, state: OwnFit) -> Any:
        def data_if_any() -> Any:
            try:
                return state.scorer.to_data(state.state)
            except NotImplementedError:
                return NotImplemented

        if (data := self.code.call("failed in to_data", data_if_any)) is NotImplemented:
            raise NotImplementedError
        return json.loads(as_json(data))

    def _restore(self, data: Any) -> OwnFit:
        scorer = self._copy()
        return OwnFit(scorer, self.code.call("failed in from_data", scorer.from_data, deepcopy(data)))

    def _require_frozen_scores(self, state: OwnFit, cohort: Cohort) -> None:
        assert state.probes
        if n_changed := state.probes.n_changed(partial(self.risk_score, state), cohort.panel):
            raise self.code.mistake(
                f"no longer gives the scores that it gave when it was frozen: {n_changed:,} of the model's synthetic"
                " stays get another. Put back the code, files and libraries that it had then, or fit and freeze a"
                " new model."
            )

    def _copy(self) -> Scorer[Any]:
        return self.code.call("could not be copied", deepcopy, self.given)


def _without_outcomes(stays: Cohort) -> Cohort:
    known = stays.stays[["stay_id", "patient"]].assign(outcome=np.nan, weight=np.nan)
    return deepcopy(replace(stays, stays=known, sets=stays.sets[[]]))


def _in_order(result: Any, stays: Cohort) -> Any:
    """A series or frame that has the stays' index in another order is put back in theirs."""
    index = stays.markers.index
    is_indexed = isinstance(result, pd.Series | pd.DataFrame) and result.index.sort_values().equals(index.sort_values())
    return result.loc[index] if is_indexed else result
