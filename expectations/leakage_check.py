"""The input gate's check that no predictor all but equals the outcome."""

import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.follow_up_check import awaits_answer
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.evaluation.leakage import giveaway_auroc
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.scorers.index.energy import severity

MAX_AUROC = 0.97
"""After rounding to two decimals. Real predictors of death or sepsis stay well below it."""


def _aurocs(database: WorkingDatabase) -> pd.DataFrame:
    study, known = database.study, database.cohort.members("outcome_known")
    if not known.any() or awaits_answer(database):
        return pd.DataFrame()
    cohort, confirmed = database.cohort, study.gates.confirmed_predictors
    comparators = cohort.comparators[sorted(study.comparators)]
    distances = pd.DataFrame({m.name: severity(cohort.markers[m.name].to_numpy(), m) for m in cohort.panel if m.normal})
    rows = pd.DataFrame(
        {"subject": name, "observed": round(giveaway_auroc(values[known], cohort.outcome[known]), 2)}
        | {"at_most": 1 if name in confirmed else MAX_AUROC, "limit_changed": name in confirmed}
        for variables in (cohort.markers, distances, cohort.covariates, comparators)
        for name, values in variables.items()
    )
    return rows.groupby("subject", as_index=False, sort=False).max()


def _explain(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return "\n".join(
        f"{database.study.file.name}: {name} all but equals the outcome (AUROC {area:.2f}, by its value or by whether "
        "it is recorded), as if it had been entered after the event. Remove it; or, if it really is known at the time "
        "of prediction, list it under `gates.confirmed_predictors`."
        for name, area in failed[["subject", "observed"]].to_numpy()
    )


PREDICTORS_DIFFER_FROM_OUTCOME = Check(
    "predictors_differ_from_outcome",
    "The AUROC of one variable alone: by its value, its levels, or whether it is recorded",
    _aurocs,
    _explain,
    Between("AUROC"),
    applies=lambda study: study.outcome.is_mapped and not study.only_derives,
)
