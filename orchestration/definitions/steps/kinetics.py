"""Compares each marker at baseline with its later value."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, Tables, step
from sepsimart.python_assets.analyses.kinetics.change import marker_changes
from sepsimart.python_assets.analyses.kinetics.missing import later_days, missing_later


@step(
    "Comparing the later values",
    reads=(*COHORT, "later_values"),
    writes=("kinetics", "kinetics_missing"),
    analysis="kinetics",
)
def compare_later_values(build: Build) -> Tables:
    days = later_days(build.study)
    later = build.wide("later_values", "marker", list(days))
    return {
        "kinetics": marker_changes(build.cohort, later),
        "kinetics_missing": missing_later(build.cohort, later, days),
    }
