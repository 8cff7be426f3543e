"""Draws the holdout and the folds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Step, Tables
from sepsimart.python_assets.analyses.long_tables import has_row
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import draw_design
from sepsimart.python_assets.scorers.course.follow_up import final_outcome
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    yield Step(draw_folds, "Drawing the folds", ["splits", "folds"], ignores=AFTER_THE_FITS)


def draw_folds(study: Study, cohort: Cohort, int_stays: DuckDBPyRelation) -> Tables:
    named = has_row(cohort, int_stays.filter("is_named_holdout"))
    members = study.analysis_set
    if study.runs("course"):
        # It also learns from the stays that end inside the window, at the hours before they do.
        outcome = np.nan_to_num(final_outcome(cohort.stays))
        cohort, members = replace(cohort, stays=cohort.stays.assign(outcome=outcome)), "course"
    design = draw_design(cohort, members, study.validation, named if study.sets_stays_aside else None)
    stays = cohort.stays[["stay_id"]]
    return {
        "splits": stays.assign(side=np.where(design.holdout, "holdout", "training"))[design.training | design.holdout],
        "folds": stack(
            stays.assign(repetition=repetition, fold=folds)[design.training]
            for repetition, folds in enumerate(design.folds, start=1)
        ),
    }
