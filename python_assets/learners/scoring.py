"""Scores and explains stays from the tables `model_parameters` and `model_imputers` alone, outside a run."""

import json
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Progress, silent
from sepsimart.python_assets.frames import explanation_rows, stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.learners.model import Model, complete
from sepsimart.python_assets.stats.decision import Decision


@dataclass(frozen=True)
class Scored:
    """Rows of the tables of these names, indexed like the cohort. A sensitivity analysis has predictions only."""

    scorers: pd.DataFrame
    scores: pd.DataFrame
    explanations: pd.DataFrame
    predictions: pd.DataFrame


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
    imputer = dict(zip(imputers["imputation"], imputers["parameters"], strict=True))
    completed = {imputation: complete(data, cohort) for imputation, data in imputer.items()}
    scorers, scores, explanations, predictions = [], [], [], []
    for row in parameters.to_dict("records"):
        progress(f"scoring with {row['scorer']}")
        model = Model(
            **{key: row[key] for key in ("learner", "imputation", "n_stays", "n_events")},
            **{key: json.loads(row[key]) for key in ("predictors", "parameters")},
            imputer=imputer[row["imputation"]],
        )
        stays, decision = completed[model.imputation], Decision(0.0, 1.0, row["threshold"])
        names = {key: row[key] for key in ("scorer", "label", "kind", "twin_of")}
        scorers.append(names | {"analysis_set": "outcome_known", "n_parameters": model.n_parameters} | asdict(decision))
        risk, ids = model.log_odds(stays), cohort.stays[["stay_id"]].assign(scorer=row["scorer"])
        rows = ids.assign(risk_score=risk, probability=decision.probability(risk))
        predicted = rows.assign(alert=decision.alert(risk), validation=validation, repetition=1, fold=np.nan)
        predictions.append(predicted[judged & cohort.members("outcome_known")])
        if row["kind"] != "twin":
            n_imputed = stays.is_imputed[model.predictors].sum(axis=1)
            scores.append(rows.assign(in_sample=in_sample, n_imputed=n_imputed).dropna(subset="risk_score"))
            explanations.append(explanation_rows(ids, model.contributions(stays), stays.values, stays.is_imputed))
    return Scored(pd.DataFrame(scorers), stack(scores), stack(explanations), stack(predictions))
