"""The `baselines` analysis: what the index is set against."""

from dataclasses import fields

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, DESIGN, Parts, Tables, step
from sepsimart.python_assets.analyses.baselines.comparison import Comparison, compare_baselines
from sepsimart.python_assets.analyses.baselines.cut_points import cut_point_aurocs, cut_point_bands
from sepsimart.python_assets.analyses.baselines.pairs import marker_pairs


@step(
    "Fitting the baselines",
    reads=DESIGN,
    writes=[f"baseline_{table.name}" for table in fields(Comparison)],
    analysis="baselines",
)
def fit_baselines(build: Build) -> Parts:
    settings, seed = build.study.baselines, build.study.validation.seed
    for comparison in compare_baselines(build.cohort, build.design, settings, seed, build.progress):
        yield from ((f"baseline_{table}", frame) for table, frame in vars(comparison).items())


@step("Examining marker pairs", reads=DESIGN, writes=("marker_pairs",), analysis="baselines")
def examine_marker_pairs(build: Build) -> Tables:
    study = build.study
    return {"marker_pairs": marker_pairs(build.cohort, build.design, study.baselines.pairs, study.validation.seed)}


@step("Examining cut points", reads=COHORT, writes=("cut_point_bands", "cut_point_aurocs"), analysis="baselines")
def examine_cut_points(build: Build) -> Tables:
    cuts = build.study.baselines.cut_points
    return {
        "cut_point_bands": cut_point_bands(build.cohort, cuts),
        "cut_point_aurocs": cut_point_aurocs(build.cohort, cuts),
    }
