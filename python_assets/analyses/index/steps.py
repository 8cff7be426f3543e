"""Counts the outcomes in each stratum of the index."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.analyses.analysis import Step, Tables
from sepsimart.python_assets.analyses.index.strata import outcome_by_quintile, outcome_by_tier
from sepsimart.python_assets.analyses.index.taxonomy import tipping_taxonomy, tipping_test
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    strata = ["outcome_by_quintile", "outcome_by_tier", "tipping_taxonomy", "tipping_test"]
    yield Step(stratify_outcomes, "Counting outcomes by stratum", strata)


def stratify_outcomes(study: Study, cohort: Cohort, index_validation: pd.DataFrame) -> Tables:
    """The outcome by quintile, energy tier and tipping marker of the out-of-sample index."""
    if index_validation.empty:
        return {}
    stays = cohort.take(index_validation.index.to_numpy())
    outcomes = stays.outcome, stays.patients, stays.weights
    bei, tipping = index_validation["bei"].to_numpy(dtype=float), index_validation["tipping_marker"].tolist()
    return {
        "outcome_by_quintile": outcome_by_quintile(bei, *outcomes),
        "outcome_by_tier": outcome_by_tier(index_validation["energy_tier"].tolist(), bei, *outcomes),
        "tipping_taxonomy": tipping_taxonomy(tipping, *outcomes, list(cohort.markers.columns)),
        "tipping_test": tipping_test(tipping, *outcomes, study.validation.seed),
    }
