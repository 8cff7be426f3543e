"""Cross-validates a scenario on the study's own folds, for the paired tests.

One stay more or less draws every fold afresh. That moves an AUROC by as much as DeLong's standard error, which knows
nothing of folds, so a test across two draws would find differences where there are none.
"""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.registry import scorers_of
from sepsimart.python_assets.scorers.validation import validate, with_folds


def on_same_folds(predictions: pd.DataFrame, scenario: WorkingDatabase, main: WorkingDatabase) -> pd.DataFrame:
    """The scenario's predictions, with those of its fitted scorers made again if its folds are not the study's."""
    if scenario.study.frozen:
        return predictions
    cohort, drawn = scenario.cohort, scenario.design.folds[0]
    theirs = main.query("select stay_id, fold from folds where repetition = 1").set_index("stay_id")["fold"]
    # A patient whom the study did not fit on keeps the fold that the scenario drew.
    of_patient = cohort.stays["stay_id"].map(theirs).groupby(cohort.patients).transform("first")
    folds = np.where(of_patient.notna() & (drawn > 0), of_patient, drawn).astype(np.int64)
    if np.array_equal(folds, drawn):
        return predictions
    design, tested = Design(folds[None], np.zeros(len(cohort), dtype=bool)), set(predictions["scorer"])
    scorers = scorers_of(scenario.study, with_folds(cohort, design), only=lambda kind: kind.is_cross_validated)
    refitted = [scorer for scorer in scorers if scorer.learns and scorer.name in tested]
    is_replaced = (predictions["validation"] == "cv") & predictions["scorer"].isin([each.name for each in refitted])
    return stack([predictions[~is_replaced], *(validate(scorer, cohort, design).predictions for scorer in refitted)])
