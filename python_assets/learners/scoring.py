"""Scores and explains stays from `model_parameters` and `model_imputers` alone."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Progress, silent
from sepsimart.python_assets.imputation.imputer import Imputer
from sepsimart.python_assets.imputation.variable import encode
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.learners.model import ANALYSIS_SET, LEARNERS, Model
from sepsimart.python_assets.learners.predictors import Inputs, predictor_frame
from sepsimart.python_assets.scorers.scorer import stack
from sepsimart.python_assets.threads import quiet_and_repeatable, run_all

STAYS_AT_ONCE = 5000


@dataclass(frozen=True)
class Scored:
    """Rows of the tables of these names, indexed like the cohort. A twin has predictions only."""

    scorers: pd.DataFrame
    scores: pd.DataFrame
    explanations: pd.DataFrame
    predictions: pd.DataFrame


@dataclass(frozen=True)
class Completed:
    """The stays that can be scored, with their gaps filled."""

    stay_ids: "pd.Series[str]"
    inputs: Inputs
    is_imputed: pd.DataFrame


@quiet_and_repeatable()
def score_models(
    parameters: pd.DataFrame,
    imputers: pd.DataFrame,
    cohort: Cohort,
    *,
    in_sample: Flags,
    judged: Flags,
    validation: str,
    progress: Progress = silent,
) -> Scored:
    """`judged` are the stays that get predictions where their outcome is known. No fit may have seen them.

    A predictor that the cohort lacks is imputed, and a variable that the models do not know is ignored.
    """
    models = [Model.from_row(row) for row in parameters.to_dict("records")]
    completed = {
        imputation: _complete(Imputer.from_data(json.loads(data)), cohort)
        for imputation, data in zip(imputers["imputation"], imputers["parameters"], strict=True)
    }
    judged_ids = cohort.stays["stay_id"][judged & cohort.members(ANALYSIS_SET)]
    was_seen = pd.Series(in_sample, cohort.stays.index)
    scores, explanations, predictions = [], [], []
    for model in models:
        progress(f"scoring with {model.scorer}")
        stays, learner = completed[model.imputation], LEARNERS[model.learner]
        inputs = stays.inputs.only(model.predictors)
        log_odds = learner.log_odds(model.parameters, inputs) if len(stays.stay_ids) else np.empty(0)
        risk = np.asarray(pd.Series(log_odds, stays.stay_ids.index).reindex(judged_ids.index), dtype=float)
        rows = _scores(model, judged_ids, risk).assign(alert=model.decision.alert(risk))
        predictions.append(rows.assign(validation=validation, repetition=1, fold=np.nan))
        if model.kind != "twin" and len(log_odds):
            n_imputed = stays.is_imputed[model.predictors].sum(axis=1)
            scores.append(_scores(model, stays.stay_ids, log_odds).assign(in_sample=was_seen, n_imputed=n_imputed))
            explanations += _explanations(model, inputs, stays, progress)
    scorers = pd.DataFrame([model.describe() for model in models])
    return Scored(scorers, stack(scores), stack(explanations), stack(predictions))


def _complete(imputer: Imputer, cohort: Cohort) -> Completed:
    frame = predictor_frame(cohort).reindex(columns=[variable.name for variable in imputer.variables])
    frame = frame[frame[[name for name in frame if name in cohort.markers]].notna().any(axis=1)]
    # A level that the models never learned counts as missing.
    is_imputed = pd.DataFrame(np.isnan(encode(frame, imputer.variables)).T, frame.index, frame.columns)
    inputs = Inputs.of(imputer.impute(frame.mask(is_imputed)), imputer.variables)
    return Completed(cohort.stays["stay_id"].loc[frame.index], inputs, is_imputed)


def _scores(model: Model, stay_ids: "pd.Series[str]", risk: Floats) -> pd.DataFrame:
    probability = model.decision.probability(risk)
    return pd.DataFrame({"scorer": model.scorer, "stay_id": stay_ids, "risk_score": risk, "probability": probability})


def _explanations(model: Model, inputs: Inputs, stays: Completed, progress: Progress) -> list[pd.DataFrame]:
    learner = LEARNERS[model.learner]
    batches = run_all(
        lambda first: learner.explain(model.parameters, inputs.take(slice(first, first + STAYS_AT_ONCE))),
        range(0, len(inputs.codes), STAYS_AT_ONCE),
        f"explaining {model.scorer}",
        progress,
    )
    baseline, contributions = batches[0][0], np.concatenate([batch for _, batch in batches])
    rows = pd.DataFrame({"scorer": model.scorer, "stay_id": stays.stay_ids, "value": np.nan, "level": None})
    terms = [rows.assign(term="baseline", contribution=baseline, is_imputed=False)]
    for variable, codes, contribution in zip(inputs.variables, inputs.codes.T, contributions.T, strict=True):
        term = rows.assign(term=variable.name, contribution=contribution, is_imputed=stays.is_imputed[variable.name])
        levels = np.array(variable.levels, dtype=object)
        terms.append(term.assign(level=levels[codes.astype(int)]) if variable.levels else term.assign(value=codes))
    return terms
