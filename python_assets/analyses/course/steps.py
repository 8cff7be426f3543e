"""Scores every stay at each hour at which it is at risk, with a fit that has not seen it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation
from numpy.typing import NDArray
from scipy.special import expit

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Parts, Step
from sepsimart.python_assets.analyses.course.current import current_risks
from sepsimart.python_assets.analyses.course.evaluation import evaluate_by_hour
from sepsimart.python_assets.analyses.frozen.sides import in_sample, is_external
from sepsimart.python_assets.arrays import Ints, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.course.follow_up import every_hour, outcomes_at
from sepsimart.python_assets.scorers.course.model import CourseModel
from sepsimart.python_assets.scorers.course.scorer import recipe_of
from sepsimart.python_assets.study.schema import Study

ROWS_PER_PART = 100_000


def steps(study: Study) -> Iterator[Step]:
    yield Step(score_by_hour, "Scoring each hour", ["course_hours", "course_trajectories"], ignores=AFTER_THE_FITS)
    by_hour = ["index_trajectories", "metrics_by_hour", "mean_courses", "alerts_by_threshold"]
    yield Step(evaluate_by_hour, "Evaluating each hour", by_hour, ignores=AFTER_THE_FITS - {"gates"})
    yield Step(current_risks, "Listing the open stays", ["current_risk", "current_risk_changes"])


def score_by_hour(
    study: Study,
    cohort: Cohort,
    design: Design,
    course_states: pd.DataFrame,
    recognised_stays: DuckDBPyRelation,
    progress: Progress,
) -> Parts:
    recipe, stay_ids = recipe_of(study), cohort.stays["stay_id"].to_numpy()
    positions, hours = _hours_at_risk(cohort, recipe.first_hour, study.course.every_hours)
    sides = {"cv": design.training, "holdout": design.holdout}
    if study.frozen:
        sides = {"external": is_external(cohort, recognised_stays) & cohort.members("course")}
    validation = np.full(len(cohort), None)
    outcome, weight = np.full((2, len(hours)), np.nan)
    for name, members in sides.items():
        validation[members], rows = name, members[positions]
        among = (np.cumsum(members) - 1)[positions[rows]]
        known = outcomes_at(cohort.stays[members], among, hours[rows], recipe.window[1], recipe.within_hours)
        outcome[rows], weight[rows] = known
    seen = in_sample(cohort, recognised_stays)
    for fold, state in zip(course_states["fold"], course_states["state"], strict=True):
        progress(f"scoring each hour with fit {fold + 1} of {len(course_states)}")
        model, own = CourseModel.model_validate_json(state), np.flatnonzero(design.folds[0][positions] == fold)
        for part in (own[first : first + ROWS_PER_PART] for first in range(0, len(own), ROWS_PER_PART)):
            at = positions[part]
            keys = pd.DataFrame({"stay_id": stay_ids[at], "hour": hours[part]})
            yield "course_hours", keys.assign(validation=validation[at], outcome=outcome[part], weight=weight[part])
            scores = keys.assign(scorer="course", in_sample=seen[at], **_scores(study, model, cohort, at, hours[part]))
            yield "course_trajectories", scores.dropna(subset="risk_score")


def _hours_at_risk(cohort: Cohort, first_hour: int, step: int) -> tuple[Ints, Ints]:
    """Positions and hours: the multiples of the step, and each stay's last hour."""
    last = cohort.stays["last_hour"].fillna(0).to_numpy(dtype=np.int64)
    first = np.full(len(last), -(-first_hour // step) * step)
    positions, hours = every_hour(np.where(last > 0, last + step - 1, 0), first, step)
    return positions, np.minimum(hours, last[positions])


def _scores(study: Study, model: CourseModel, cohort: Cohort, positions: Ints, hours: Ints) -> dict[str, NDArray[Any]]:
    assert cohort.readings
    risk = model.log_odds(cohort.readings, positions, hours)
    stays, rows = np.unique(positions, return_inverse=True)
    counts = {name: cohort.readings.of(name, stays).n_before(rows, hours) for name in cohort.markers.columns}
    # Several markers can summarise the same readings, which then count once.
    by_source = {study.marker_rules.reader(name): n for name, n in counts.items() if name in study.markers}
    return {
        "risk_score": risk,
        "probability": expit(risk),
        "alert": risk > (np.inf if model.threshold is None else model.threshold),
        "n_readings": np.sum(list(by_source.values()), axis=0),
        "n_markers": np.count_nonzero(list(counts.values()), axis=0),
    }
