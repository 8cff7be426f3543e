"""Fits and validates every scorer of the study, or loads a frozen model's, and scores the stays."""

from collections.abc import Iterator

from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Parts, Step
from sepsimart.python_assets.analyses.frozen.sides import in_sample, is_external
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.registry import SCORERS, scorer_class
from sepsimart.python_assets.scorers.tables import fitted_tables, loaded_tables
from sepsimart.python_assets.study.schema import Study

_GENERAL = ("scorer_descriptions", "scorer_predictions", "scorer_scores", "scorer_explanations", "scorer_states")


def steps(study: Study) -> Iterator[Step]:
    tables = [*_GENERAL, *dict.fromkeys(table for recipe in SCORERS for table in scorer_class(recipe).tables)]
    if study.frozen:
        yield Step(load_scorers, "Scoring with the frozen model", tables, ignores=AFTER_THE_FITS)
    else:
        yield Step(fit_scorers, "Fitting the scorers", tables, ignores=AFTER_THE_FITS)


def fit_scorers(study: Study, cohort: Cohort, design: Design, progress: Progress) -> Parts:
    return fitted_tables(study, cohort, design, progress)


def load_scorers(study: Study, cohort: Cohort, recognised_stays: DuckDBPyRelation, progress: Progress) -> Parts:
    fitted_on, external = in_sample(cohort, recognised_stays), is_external(cohort, recognised_stays)
    return loaded_tables(study, cohort, fitted_on, external, progress)
