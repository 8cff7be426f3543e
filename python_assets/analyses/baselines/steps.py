"""Examines marker pairs and cut points. The baseline classifiers are fitted with the other scorers."""

from collections.abc import Iterator

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Step, Tables
from sepsimart.python_assets.analyses.baselines.cut_points import cut_point_aurocs, cut_point_bands
from sepsimart.python_assets.analyses.baselines.pairs import marker_pairs
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    yield Step(examine_marker_pairs, "Examining marker pairs", ["marker_pairs"], ignores=AFTER_THE_FITS)
    yield Step(examine_cut_points, "Examining cut points", ["cut_point_bands", "cut_point_aurocs"])


def examine_marker_pairs(study: Study, cohort: Cohort, design: Design) -> Tables:
    return {"marker_pairs": marker_pairs(cohort, design, study.baselines.pairs, study.validation.seed)}


def examine_cut_points(study: Study, cohort: Cohort) -> Tables:
    cuts = study.baselines.cut_points
    return {"cut_point_bands": cut_point_bands(cohort, cuts), "cut_point_aurocs": cut_point_aurocs(cohort, cuts)}
