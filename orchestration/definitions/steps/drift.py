"""Records the training cohort's distributions, sets later stays against them, and follows the scorers over time."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from sepsimart.expectations.check import is_new
from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, Tables, stand_in, step
from sepsimart.python_assets.analyses.drift.distribution import Distribution, distribution_tables, restore_distributions
from sepsimart.python_assets.analyses.drift.latest import MIN_LATEST, latest_by_arrival, latest_by_date
from sepsimart.python_assets.analyses.drift.periods import calendar, period_metrics
from sepsimart.python_assets.analyses.drift.stability import drift_tables
from sepsimart.python_assets.analyses.evaluation.censoring import weights_within
from sepsimart.python_assets.arrays import Flags, Ints
from sepsimart.python_assets.scorers.frozen.model import FrozenModel

Values = Mapping[tuple[str, str], np.ndarray]
"""By kind and name, a value per stay."""
_TRAINING = ("training_distributions", "training_bins")


@step(
    "Recording the distributions",
    reads=(*COHORT, "scores", "scorers", "stay_arrivals"),
    writes=(*_TRAINING, "drift", "drift_bins"),
)
def record_distributions(build: Build) -> Tables:
    """A study that fits has no training cohort to drift from, so its latest stays are set against its earlier ones."""
    patients, values = build.cohort.patients, _values(build)
    tables = distribution_tables([Distribution.learn(*key, own, patients) for key, own in values.items()])
    latest = _latest(build, among=np.ones(len(patients), dtype=bool))
    if not latest.any() or np.count_nonzero(~latest) < MIN_LATEST:
        return tables
    # The fit saw most earlier stays and few of the latest, which alone can move their scores apart.
    inputs = {key: own for key, own in values.items() if key[0] != "score"}
    earlier = [Distribution.learn(*key, own[~latest], patients[~latest]) for key, own in inputs.items()]
    return tables | drift_tables({"latest": _recounted(earlier, inputs, patients, latest)})


@stand_in(record_distributions, "Measuring drift")
def measure_drift(build: Build, model: FrozenModel) -> Tables:
    tables, values, new = {table: model.table(table) for table in _TRAINING}, _values(build), is_new(build)
    training = list(restore_distributions(*tables.values()))
    scopes = {"all": new, "latest": _latest(build, among=new)}
    return tables | drift_tables(
        {scope: _recounted(training, values, build.cohort.patients, stays) for scope, stays in scopes.items()}
    )


@step("Judging the scorers by period", reads=(*COHORT, "predictions", "scorers"), writes=("period_metrics",))
def judge_by_period(build: Build) -> Tables:
    if not build.study.stays.time_zero:
        return {}
    dates = build.query("select time_zero from stays join int_stays using (stay_id) order by position")["time_zero"]
    period, starts = calendar(dates, build.cohort.stays["outcome"])
    weights = weights_within(build.cohort.stays, starts)
    rows = (
        {"scorer": scorer, "validation": validation, "period": period} | row
        for scorer, validation, sample in build.headline_samples()
        for row in period_metrics(sample.reweighted(weights), starts, build.study.gates.min_events)
    )
    return {"period_metrics": pd.DataFrame(rows)}


def _values(build: Build) -> Values:
    """Over every stay, so that missing rates compare like with like."""
    scorers = build.query("select scorer from scorers where kind in ('index', 'learner', 'comparator') order by 1")
    scores = build.wide("scores", "scorer", list(scorers["scorer"]), "risk_score")
    frames = {"marker": build.cohort.markers, "covariate": build.cohort.covariates, "score": scores}
    return {(kind, name): frame[name].to_numpy() for kind, frame in frames.items() for name in frame.columns}


def _latest(build: Build, among: Flags) -> Flags:
    when = build.query(
        """
        select epoch(time_zero) / 86400 as day, release_id
        from stays join int_stays using (stay_id) left join stay_arrivals using (stay_id) order by position
        """
    )[among]
    latest = among.copy()
    if build.study.stays.time_zero:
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
