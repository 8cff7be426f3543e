"""Each open stay's latest risk, and what has moved it."""

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation
from scipy.special import expit

from sepsimart.python_assets.analyses.analysis import Parts
from sepsimart.python_assets.arrays import Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.scorers.course.model import CourseModel
from sepsimart.python_assets.scorers.course.scorer import recipe_of
from sepsimart.python_assets.study.schema import Study

CHANGE_HOURS = 6


def current_risks(
    study: Study,
    cohort: Cohort,
    design: Design,
    stays: DuckDBPyRelation,
    course_stays: DuckDBPyRelation,
    course_states: pd.DataFrame,
    course_trajectories: DuckDBPyRelation,
) -> Parts:
    assert cohort.readings
    latest = course_stays.filter("is_open").select("position, last_hour as hour").set_alias("latest")
    rows = (
        latest.join(course_trajectories.set_alias("scores"), "position, hour")
        .join(stays.select("position, patient_id, time_zero").set_alias("stays"), "position")
        .select(
            f"""
            position, stay_id, patient_id, hour, time_zero + to_hours(hour) as scored_at, probability, alert,
            n_readings, n_markers,
            if(hour - {CHANGE_HOURS} >= {recipe_of(study).first_hour}, hour - {CHANGE_HOURS}, null) as earlier_hour
            """
        )
        .df()
        .set_index("position")
    )
    states = course_states.set_index("fold")["state"]
    for fold, own in rows.groupby(design.folds[0][rows.index]):
        model = CourseModel.model_validate_json(states[fold])
        now, before = (
            model.terms(cohort.readings, hours.index.to_numpy(), hours.to_numpy(dtype=np.int64)).set_axis(hours.index)
            for hours in (own["hour"], own["earlier_hour"].dropna())
        )
        changes, n_new = now - before, _new_readings(cohort.readings, model, own["earlier_hour"].dropna())
        # Every term moves a little as time passes. Only one with a new reading is named as the reason.
        of_news = changes.where(n_new.reindex_like(changes) > 0)
        earlier = expit(before.sum(axis=1))
        moves = {"main_rise": _largest(of_news), "main_fall": _largest(-of_news)}
        yield "current_risk", own.assign(earlier_probability=earlier, change=own["probability"] - earlier, **moves)
        for term in now.columns:
            found = {"contribution": now[term], "change": changes[term], "n_new_readings": n_new.get(term)}
            yield "current_risk_changes", own[["stay_id"]].assign(term=term, **found)


def _new_readings(readings: Readings, model: CourseModel, since: "pd.Series[int]") -> pd.DataFrame:
    """By stay and term, the readings of its variables between the earlier hour and the latest."""
    hours: Ints = np.asarray(since, dtype=np.int64)
    rows, counts = np.arange(len(since), dtype=np.int64), {}
    for name in model.variables:
        series = readings.of(name, since.index)
        counts[name] = series.n_before(rows, np.add(hours, CHANGE_HOURS)) - series.n_before(rows, hours)
    of_pairs = {pair.term: counts[pair.first] + counts[pair.second] for fit in model.fits for pair in fit.pairs}
    return pd.DataFrame(counts | of_pairs, since.index)


def _largest(changes: pd.DataFrame) -> "pd.Series[str]":
    """Each row's column with the largest change, where any is positive."""
    rising = changes[changes.max(axis=1) > 0]
    return rising.idxmax(axis=1).astype(object)
