"""Draws the holdout and the folds."""

import numpy as np

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, Tables, step
from sepsimart.python_assets.inputs.design import draw_design
from sepsimart.python_assets.scorers.scorer import stack


@step("Drawing the folds", reads=COHORT, writes=("splits", "folds"), only="fitting")
def draw_folds(build: Build) -> Tables:
    cohort, study = build.cohort, build.study
    named = build.query("select is_named_holdout from int_stays order by position")["is_named_holdout"].to_numpy()
    design = draw_design(cohort, study.analysis_set, study.validation, named if study.runs("models") else None)
    stays = cohort.stays[["stay_id"]]
    return {
        "splits": stays.assign(side=np.where(design.holdout, "holdout", "training"))[design.training | design.holdout],
        "folds": stack(
            stays.assign(repetition=repetition, fold=folds)[design.training]
            for repetition, folds in enumerate(design.folds, start=1)
        ),
    }
