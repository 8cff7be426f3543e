"""Sensitivity analyses of the index."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Step, Tables
from sepsimart.python_assets.analyses.robustness.missingness import missingness, severity_score
from sepsimart.python_assets.analyses.robustness.sampled import robustness_tables
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.study.schema import Study

_VARIED = ("variants", "weights", "taxonomy", "stability", "stays", "imputation", "members", "scorers", "predictions")


def steps(study: Study) -> Iterator[Step]:
    yield Step(
        vary_index,
        "Varying the index",
        [f"robustness_{table}" for table in _VARIED],
        ignores=AFTER_THE_FITS - {"robustness", "gates"},
    )
    yield Step(
        describe_missingness,
        "Comparing stays with and without each marker",
        ["missingness_groups", "missingness_tests"],
    )


def vary_index(
    study: Study, cohort: Cohort, design: Design, index_validation: pd.DataFrame, progress: Progress
) -> Tables:
    return robustness_tables(cohort, design, index_validation, study, progress)


def describe_missingness(study: Study, cohort: Cohort, index_validation: pd.DataFrame) -> Tables:
    cohort = cohort.take(index_validation.index.to_numpy())
    directions = {name: comparator.direction for name, comparator in study.comparators.items()}
    return missingness(cohort, index_validation["bei"].to_numpy(dtype=float), severity_score(cohort, directions))
