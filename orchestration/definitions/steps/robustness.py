"""Sensitivity analyses of the index."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, DESIGN, Tables, step
from sepsimart.python_assets.analyses.robustness.missingness import missingness, severity_score
from sepsimart.python_assets.analyses.robustness.sampled import robustness_tables


@step(
    "Varying the index",
    reads=(*DESIGN, "index_validation"),
    writes=(
        "robustness_variants",
        "robustness_weights",
        "robustness_taxonomy",
        "robustness_stability",
        "robustness_stays",
        "robustness_imputation",
        "robustness_members",
        "robustness_scorers",
        "robustness_predictions",
    ),
    analysis="robustness",
)
def vary_index(build: Build) -> Tables:
    primary = build.read_by_stay("index_validation")
    return robustness_tables(build.cohort, build.design, primary, build.study, build.progress)


@step(
    "Comparing stays with and without each marker",
    reads=(*COHORT, "index_validation"),
    writes=("missingness_groups", "missingness_tests"),
    analysis="robustness",
)
def describe_missingness(build: Build) -> Tables:
    bei = build.read_by_stay("index_validation")["bei"]
    cohort = build.cohort.take(bei.index.to_numpy())
    directions = {name: comparator.direction for name, comparator in build.study.comparators.items()}
    return missingness(cohort, bei.to_numpy(dtype=float), severity_score(cohort, directions))
