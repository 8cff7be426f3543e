"""Survival curves, log-rank tests and Cox regression."""

from collections.abc import Iterator

import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Step, Tables
from sepsimart.python_assets.analyses.frozen.sides import is_external
from sepsimart.python_assets.analyses.long_tables import has_row, where
from sepsimart.python_assets.analyses.survival.cox import cox_regression
from sepsimart.python_assets.analyses.survival.follow_up import followed, survival_accounting
from sepsimart.python_assets.analyses.survival.strata import survival_by_stratum
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    curves = ["survival_accounting", "survival_curves", "survival_strata", "survival_tests"]
    yield Step(estimate_survival, "Estimating survival", curves)
    if not study.frozen:
        yield Step(
            fit_cox_regression, "Fitting the Cox regression", ["cox_models", "cox_terms"], ignores=AFTER_THE_FITS
        )


def estimate_survival(
    study: Study,
    cohort: Cohort,
    index_scores: DuckDBPyRelation,
    index_validation: DuckDBPyRelation,
    recognised_stays: DuckDBPyRelation,
) -> Tables:
    # A stay outside index_validation, such as a censored one, was never fitted on: its final tier is out of sample.
    validated, final = (table.select("position, energy_tier").df() for table in (index_validation, index_scores))
    tiers = pd.concat([validated, final]).drop_duplicates("position").set_index("position")["energy_tier"]
    counted = is_external(cohort, recognised_stays)
    # A frozen model's holdout has none of its release's censored stays, so it counts only if there were none.
    unused = has_row(cohort, where(recognised_stays, role="unused"))
    if (cohort.stays["outcome_status"][unused] == "censored").any():
        counted &= ~has_row(cohort, where(recognised_stays, role="holdout"))
    tiers = tiers.reindex(cohort.stays.index).where(counted)

    horizon = study.outcome.horizon_days
    analysed, follow_up = followed(cohort, horizon)
    return {
        "survival_accounting": survival_accounting(cohort.stays),
        **survival_by_stratum(follow_up, analysed.markers, tiers.reindex(analysed.stays.index), horizon),
    }


def fit_cox_regression(study: Study, cohort: Cohort, progress: Progress) -> Tables:
    cohort, follow_up = followed(cohort, study.outcome.horizon_days)
    return cox_regression(cohort, follow_up, study.validation.seed, progress)
