"""Records the training cohort's distributions, sets a new cohort against them, and follows the scorers over time."""

import pandas as pd

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.step import COHORT, Tables, stand_in, step
from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.drift.distribution import Distribution, distribution_tables, restore_distributions
from sepsimart.python_assets.drift.periods import calendar, period_metrics
from sepsimart.python_assets.drift.stability import drift_tables
from sepsimart.python_assets.frozen.model import FrozenModel

_TRAINING = ("training_distributions", "training_bins")


@step("Recording the distributions", reads=(*COHORT, "scores", "scorers"), writes=(*_TRAINING, "drift", "drift_bins"))
def record_distributions(build: Build) -> Tables:
    patients = build.cohort.patients
    return distribution_tables([Distribution.learn(*key, values, patients) for key, values in _values(build).items()])


@stand_in(record_distributions, "Measuring drift")
def measure_drift(build: Build, model: FrozenModel) -> Tables:
    training, values = {table: model.table(table) for table in _TRAINING}, _values(build)
    pairs = [
        (before, before.recount(values[before.kind, before.name], build.cohort.patients))
        for before in restore_distributions(*training.values())
        if (before.kind, before.name) in values
    ]
    return training | drift_tables(pairs)


@step("Judging the scorers by period", reads=(*COHORT, "predictions", "scorers"), writes=("period_metrics",))
def judge_by_period(build: Build) -> Tables:
    if not build.study.stays.time_zero:
        return {}
    dates = build.query("select time_zero from stays join int_stays using (stay_id) order by position")["time_zero"]
    period, starts = calendar(dates, build.cohort.stays["outcome"])
    rows = (
        {"scorer": scorer, "validation": validation, "period": period} | row
        for scorer, validation, sample in build.headline_samples()
        for row in period_metrics(sample, starts, build.study.gates.min_events)
    )
    return {"period_metrics": pd.DataFrame(rows)}


def _values(build: Build) -> dict[tuple[str, str], Floats]:
    """Over every stay, so that missing rates compare like with like."""
    scorers = build.query("select scorer from scorers where kind in ('index', 'learner', 'comparator') order by 1")
    scores = build.wide("scores", "scorer", list(scorers["scorer"]), "risk_score")
    frames = {"marker": build.cohort.markers, "score": scores}
    return {(kind, name): frame[name].to_numpy() for kind, frame in frames.items() for name in frame.columns}
