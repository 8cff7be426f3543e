"""Records the training cohort's distributions, compares later stays with them, and follows the scorers over time."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Step, Tables
from sepsimart.python_assets.analyses.drift.distribution import Distribution, distribution_tables, restore_distributions
from sepsimart.python_assets.analyses.drift.latest import MIN_LATEST, latest_by_arrival, latest_by_date
from sepsimart.python_assets.analyses.drift.periods import calendar, period_metrics
from sepsimart.python_assets.analyses.drift.stability import drift_tables
from sepsimart.python_assets.analyses.evaluation.censoring import weights_within
from sepsimart.python_assets.analyses.frozen.sides import is_new
from sepsimart.python_assets.analyses.long_tables import MAIN_KINDS, has_row, headline_samples, wide
from sepsimart.python_assets.arrays import Flags, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.study.schema import Study

Values = Mapping[tuple[str, str], np.ndarray]
"""By kind and name, a value per stay."""

_TRAINING = ("training_distributions", "training_bins")


def steps(study: Study) -> Iterator[Step]:
    if study.frozen:
        yield Step(measure_drift, "Measuring drift", [*_TRAINING, "drift", "drift_bins"])
    else:
        yield Step(record_distributions, "Recording the distributions", [*_TRAINING, "drift", "drift_bins"])
    if study.stays.time_zero:
        yield Step(evaluate_by_period, "Evaluating the scorers by period", ["period_metrics"])


def record_distributions(
    study: Study,
    cohort: Cohort,
    scores: DuckDBPyRelation,
    scorers: pd.DataFrame,
    stays: DuckDBPyRelation,
    stay_arrivals: DuckDBPyRelation,
) -> Tables:
    """A study that fits has no training cohort to drift from, so its latest stays are set against its earlier ones."""
    patients, values = cohort.patients, _values(cohort, scores, scorers)
    tables = distribution_tables([Distribution.learn(*key, own, patients) for key, own in values.items()])
    latest = _latest(study, stays, stay_arrivals, among=np.ones(len(patients), dtype=bool))
    if not latest.any() or np.count_nonzero(~latest) < MIN_LATEST:
        return tables
    # The fit saw most earlier stays and few of the latest, which alone can move their scores apart.
    inputs = {key: own for key, own in values.items() if key[0] != "score"}
    earlier = [Distribution.learn(*key, own[~latest], patients[~latest]) for key, own in inputs.items()]
    return tables | drift_tables({"latest": _recounted(earlier, inputs, patients, latest)})


def measure_drift(
    study: Study,
    cohort: Cohort,
    scores: DuckDBPyRelation,
    scorers: pd.DataFrame,
    stays: DuckDBPyRelation,
    stay_arrivals: DuckDBPyRelation,
    recognised_stays: DuckDBPyRelation,
    course_stays: DuckDBPyRelation,
) -> Tables:
    tables = {table: frozen_model(study).table(table) for table in _TRAINING}
    values, new = _values(cohort, scores, scorers), is_new(cohort, recognised_stays)
    if study.runs("course") and study.measurements:
        # An open stay's first hours always differ from training's whole windows, so it waits until its own is whole.
        is_unfinished = f"is_open and coalesce(last_hour, 0) < {study.measurements.window_hours[1]}"
        new = new & ~has_row(cohort, course_stays.filter(is_unfinished))
    training = list(restore_distributions(*tables.values()))
    scopes = {"all": new, "latest": _latest(study, stays, stay_arrivals, among=new)}
    return tables | drift_tables(
        {scope: _recounted(training, values, cohort.patients, members) for scope, members in scopes.items()}
    )


def evaluate_by_period(
    study: Study, cohort: Cohort, stays: DuckDBPyRelation, predictions: DuckDBPyRelation, scorers: pd.DataFrame
) -> Tables:
    dates = stays.order("position").select("time_zero").df()["time_zero"]
    period, starts = calendar(dates, cohort.stays["outcome"])
    weights = weights_within(cohort.stays, starts)
    rows = (
        {"scorer": scorer, "validation": validation, "period": period} | row
        for scorer, validation, sample in headline_samples(cohort, predictions, scorers)
        for row in period_metrics(sample.reweighted(weights), starts, study.gates.min_events)
    )
    return {"period_metrics": pd.DataFrame(rows)}


def _values(cohort: Cohort, scores: DuckDBPyRelation, scorers: pd.DataFrame) -> Values:
    """Over every stay, so that missing rates compare like with like."""
    main = sorted(scorers["scorer"][scorers["kind"].isin(MAIN_KINDS)])
    risks = wide(scores, "scorer", main, len(cohort), "risk_score")
    frames = {"marker": cohort.markers, "covariate": cohort.covariates, "score": risks}
    return {(kind, name): frame[name].to_numpy() for kind, frame in frames.items() for name in frame.columns}


def _latest(study: Study, stays: DuckDBPyRelation, stay_arrivals: DuckDBPyRelation, among: Flags) -> Flags:
    arrived = stays.join(stay_arrivals, "position", "left").order("position")
    when = arrived.select("epoch(time_zero) / 86400 as day, release_id").df()[among]
    latest = among.copy()
    if study.stays.time_zero:
        latest[among] = latest_by_date(when["day"].to_numpy(dtype=float))
    else:
        order, _ = pd.factorize(when["release_id"], sort=True)
        latest[among] = latest_by_arrival(np.where(order < 0, np.nan, order))
    return latest


def _recounted(
    distributions: Iterable[Distribution], values: Values, patients: Ints, stays: Flags
) -> list[tuple[Distribution, Distribution]]:
    return [
        (one, one.recount(own[stays], patients[stays]))
        for one in distributions
        if stays.any() and (own := values.get((one.kind, one.name))) is not None and one.can_count(own)
    ]
