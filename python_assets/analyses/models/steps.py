"""Summarises the admission-stage models' explanations over stays that no fit has seen."""

from collections.abc import Iterator

import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Parts, Step
from sepsimart.python_assets.analyses.frozen.sides import is_external
from sepsimart.python_assets.analyses.long_tables import where
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.learners.importance import dependence, importance
from sepsimart.python_assets.stats.sampling import sample_patients
from sepsimart.python_assets.study.schema import Study

MAX_SUMMARISED_STAYS = 50_000


def steps(study: Study) -> Iterator[Step]:
    yield Step(
        summarise_explanations,
        "Summarising the models",
        ["model_importance", "model_dependence"],
        ignores=AFTER_THE_FITS,
    )


def summarise_explanations(
    study: Study,
    cohort: Cohort,
    design: Design,
    model_parameters: pd.DataFrame,
    scorer_explanations: DuckDBPyRelation,
    recognised_stays: DuckDBPyRelation,
) -> Parts:
    unseen = is_external(cohort, recognised_stays) if study.frozen else design.holdout
    sampled = sample_patients(cohort.patients[unseen], MAX_SUMMARISED_STAYS, study.validation.seed)
    if not (positions := cohort.stays.index[unseen][sampled].tolist()):
        return
    of_sample = scorer_explanations.filter(f"position in (select unnest({positions}))").select("* exclude stay_id")
    for scorer in model_parameters["scorer"]:
        if len(explanations := where(of_sample, scorer=scorer).order("term, position").df()):
            yield "model_importance", importance(explanations)
            yield "model_dependence", dependence(explanations)
