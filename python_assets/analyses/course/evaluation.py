"""Evaluates the course score at each hour beside the index and the comparators, and publishes the hourly index."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Parts
from sepsimart.python_assets.analyses.course.so_far import at_their_pace, markers_so_far
from sepsimart.python_assets.analyses.long_tables import where
from sepsimart.python_assets.arrays import Floats, Ints, silent
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.comparators import FixedScorer
from sepsimart.python_assets.scorers.course.scorer import recipe_of
from sepsimart.python_assets.scorers.index.model import IndexModel
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex
from sepsimart.python_assets.stats.by_hour import alerts_by_threshold, hour_metrics, quartiles
from sepsimart.python_assets.stats.sample import Row, Sample
from sepsimart.python_assets.study.schema import Study

THRESHOLDS = (0.005, 0.01, 0.02, 0.03, *(step / 20 for step in range(1, 11)), 0.6, 0.7, 0.8, 0.9)


def evaluate_by_hour(
    study: Study,
    cohort: Cohort,
    design: Design,
    course_hours: DuckDBPyRelation,
    course_trajectories: DuckDBPyRelation,
    marker_weights: pd.DataFrame,
    scores: DuckDBPyRelation,
    stays: DuckDBPyRelation,
    int_record_known_sofa: DuckDBPyRelation,
) -> Parts:
    rows, window = _stay_hours(course_hours, course_trajectories), recipe_of(study).window
    end = window[1]
    is_on_grid = (rows["hour"] % study.course.every_hours == 0) | (rows["hour"] == end)
    rows["validation"] = rows["validation"].where(is_on_grid & rows["outcome"].notna())
    yield "alerts_by_threshold", stack(_alerts(study, cohort, rows))

    final = IndexModel(cohort.panel, marker_weights.set_index("marker").loc[cohort.markers.columns].reset_index())
    published = where(scores, scorer="bei").df().set_index("position").reindex(cohort.stays.index)
    of_folds = _index_fits(study, cohort, design)
    comparators = [
        scorer
        for scorer in FixedScorer.for_study(study, cohort, silent)
        if scorer.kind == "comparator" or scorer.name == "marker:sofa"
    ]
    sofa, hours = _hourly_sofa(int_record_known_sofa, stays, end), rows.groupby("hour")
    of_stays = {name for name, mapping in study.markers.items() if mapping.column}
    summed = [marker.name for marker in cohort.panel if marker.take == "sum" and marker.name not in of_stays]
    for (hour, now), markers in zip(hours, markers_so_far(cohort, sorted(rows["hour"].unique())), strict=True):
        at = now.index.to_numpy()
        values = at_their_pace(markers, summed, int(str(hour)), window).to_numpy()[at]
        bei = final.bei(values)
        index = now[["hour", "n_readings", "n_markers"]].assign(
            scorer="bei",
            stay_id=cohort.stays["stay_id"],
            risk_score=1 - bei,
            # The map to a probability was learned on whole windows, whose worst values are worse than earlier ones.
            probability=published["probability"].where(now["hour"].reindex(published.index) == end),
            in_sample=published["in_sample"],
            alert=None,
            tipping_marker=np.array(final.tipping_markers(values), dtype=object),
        )
        yield "index_trajectories", index.dropna(subset="risk_score")

        for fold, fit in of_folds.items():
            unseen = design.folds[0][at] == fold
            bei[unseen] = fit.bei(values[unseen])
        so_far = replace(cohort, markers=markers, comparators=cohort.comparators.assign(n_readings=now["n_readings"]))
        risks = {"bei": 1 - bei} | {scorer.name: scorer.risk_score(None, so_far)[at] for scorer in comparators}
        if len(sofa):
            risks["sofa_hourly"] = sofa[hour].reindex(at).to_numpy(dtype=float)
        for table, found in _of_one_hour(cohort, now, risks, study.gates.min_events):
            yield table, found.assign(hour=hour)


def _stay_hours(hours: DuckDBPyRelation, scores: DuckDBPyRelation) -> pd.DataFrame:
    """The course score and its outcome, indexed by position and in order of that and the hour."""
    outcomes = hours.select("position, hour, outcome, weight, validation::enum('cv', 'holdout', 'external') validation")
    risks = scores.select("position, hour, risk_score, probability, n_readings, n_markers")
    rows: pd.DataFrame = outcomes.set_alias("a").join(risks.set_alias("b"), "position, hour").order("1, 2").df()
    return rows.astype({"outcome": float}).set_index("position")


def _index_fits(study: Study, cohort: Cohort, design: Design) -> dict[int, IndexModel]:
    """By fold, the index that was fitted without it."""
    folds, members = design.folds[0], cohort.members("index") & design.training
    index = EntropyIndex(settings=study.index)
    return {int(fold): index.fit(cohort.take(members & (folds != fold))) for fold in np.unique(folds[design.training])}


def _hourly_sofa(sofa: DuckDBPyRelation, stays: DuckDBPyRelation, end: int) -> pd.DataFrame:
    """By position, a column for each hour since time zero with the latest SOFA before it. Empty without records."""
    timed = sofa.set_alias("a").join(stays.select("position, time_zero").set_alias("b"), "position")
    rows = timed.select("position, floor(epoch(ends_at - time_zero) / 3600)::integer + 1 as hour, sofa")
    found: pd.DataFrame = rows.filter(f"hour between 1 and {end}").df()
    by_hour = found.pivot_table("sofa", "position", "hour").reindex(columns=range(end + 1))
    return by_hour.astype(float).ffill(axis="columns")


def _sample(cohort: Cohort, rows: pd.DataFrame) -> Sample:
    at: Ints = rows.index.to_numpy(dtype=np.int64)
    outcome, weight, risk, probability = (
        rows[name].to_numpy(dtype=float) for name in ("outcome", "weight", "risk_score", "probability")
    )
    return Sample(at, cohort.patients[at], outcome, weight, risk, probability, np.full(len(at), np.nan))


def _alerts(study: Study, cohort: Cohort, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for validation, own in rows.groupby("validation", observed=True):
        sample, hour = _sample(cohort, own), own["hour"].to_numpy()
        hours_left = cohort.stays["end_hours"].to_numpy(dtype=float)[sample.position] - hour
        found = alerts_by_threshold(sample, hour, hours_left, study.course.every_hours, THRESHOLDS)
        yield pd.DataFrame(found).assign(validation=validation)


def _of_one_hour(cohort: Cohort, rows: pd.DataFrame, risks: dict[str, Floats], min_events: int) -> Parts:
    """`risks` has the other scorers' risk score for each of the course score's rows."""
    course, metrics, means = _sample(cohort, rows), [], []
    samples = {"course": course} | {
        name: replace(course, risk=risk, probability=np.nan * risk) for name, risk in risks.items()
    }
    for validation, among in rows.groupby("validation", observed=True).indices.items():
        for scorer, everyone in samples.items():
            sample = everyone.take(np.asarray(among)[~np.isnan(everyone.risk[among])])
            keys: Row = {"scorer": scorer, "validation": validation}
            if len(sample):
                metrics += [keys | row for row in hour_metrics(sample, min_events)]
            if scorer in ("course", "bei"):
                means += [keys | row for row in _by_outcome(sample)]
    yield "metrics_by_hour", pd.DataFrame(metrics)
    yield "mean_courses", pd.DataFrame(means)


def _by_outcome(sample: Sample) -> Iterator[Row]:
    for outcome in np.unique(sample.outcome):
        own = sample.take(sample.outcome == outcome)
        values = own.probability if own.has_probabilities else 1 - own.risk
        spread = dict(zip(("q1", "median", "q3"), quartiles(values, own.weight), strict=True))
        yield {"outcome": int(outcome), "n_stays": len(own), "mean": own.mean(values), **spread}
