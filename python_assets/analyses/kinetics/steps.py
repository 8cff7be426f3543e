"""Compares each marker in the baseline window with its later value."""

from collections.abc import Iterator

from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Step, Tables
from sepsimart.python_assets.analyses.kinetics.change import marker_changes
from sepsimart.python_assets.analyses.kinetics.missing import later_days, missing_later
from sepsimart.python_assets.analyses.long_tables import wide
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    yield Step(compare_later_values, "Comparing the later values", ["kinetics", "kinetics_missing"])


def compare_later_values(study: Study, cohort: Cohort, later_values: DuckDBPyRelation) -> Tables:
    days = later_days(study)
    later = wide(later_values, "marker", list(days), len(cohort))
    return {"kinetics": marker_changes(cohort, later), "kinetics_missing": missing_later(cohort, later, days)}
