"""Every metric of one scorer in one validation. One that cannot be estimated is NaN, with a note."""

from collections.abc import Callable, Sequence

import pandas as pd

from sepsimart.python_assets.stats.alerts import alert_metrics, confusion_matrix
from sepsimart.python_assets.stats.bootstrap import Draws
from sepsimart.python_assets.stats.calibration import (
    HOSMER_LEMESHOW,
    calibration_bins,
    calibration_metrics,
    hosmer_lemeshow,
)
from sepsimart.python_assets.stats.curves import curve_points, decision_curve
from sepsimart.python_assets.stats.estimate import Estimate, average
from sepsimart.python_assets.stats.overall import overall_metrics
from sepsimart.python_assets.stats.sample import Sample, shortfall

OF_ALERTS = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "alerts_per_100")
OF_PROBABILITIES = ("brier", "calibration_slope", "calibration_intercept", "calibration_in_the_large", *HOSMER_LEMESHOW)
METRICS = ("auroc", "auprc", *OF_ALERTS, *OF_PROBABILITIES)
RECALIBRATED = "the score gives no probability, so this judges a logistic map fitted on the training stays"


def evaluate_samples(
    repetitions: Sequence[Sample],
    draws: Draws | None,
    *,
    min_events: int,
    is_new_data: bool,
    is_recalibrated: bool = False,
) -> dict[str, pd.DataFrame]:
    """The rows of each evaluation table.

    Metrics are means over the repetitions; counts, curves and tests use the first.
    """
    first, tables = repetitions[0], {}
    shortfalls = (shortfall(len(sample), int(sample.outcome.sum()), min_events) for sample in repetitions)
    if note := next(filter(None, shortfalls), None):
        return {"metrics": _table(dict.fromkeys(METRICS, Estimate(note=note)), first)}

    estimates = overall_metrics(repetitions, draws)
    tables["curve_points"] = curve_points(first)
    if all(sample.has_alerts for sample in repetitions):
        estimates |= _averaged(alert_metrics, repetitions)
        tables["confusion_matrices"] = pd.DataFrame([confusion_matrix(first)])
    else:
        estimates |= dict.fromkeys(OF_ALERTS, Estimate(note="the training stays gave no threshold"))
    if all(sample.has_probabilities for sample in repetitions):
        estimates |= _averaged(calibration_metrics, repetitions) | hosmer_lemeshow(first, is_new_data=is_new_data)
        tables |= {"calibration_bins": calibration_bins(first), "decision_curves": decision_curve(first)}
        for name in OF_PROBABILITIES if is_recalibrated else ():
            notes = filter(None, (estimates[name].note, RECALIBRATED))
            estimates[name] = estimates[name]._replace(note="; ".join(notes))
    else:
        estimates |= dict.fromkeys(OF_PROBABILITIES, Estimate(note="the training stays gave no probabilities"))
    return tables | {"metrics": _table(estimates, first)}


def _averaged(measure: Callable[[Sample], dict[str, Estimate]], repetitions: Sequence[Sample]) -> dict[str, Estimate]:
    results = [measure(sample) for sample in repetitions]
    return {name: average([result[name] for result in results]) for name in results[0]}


def _table(estimates: dict[str, Estimate], sample: Sample) -> pd.DataFrame:
    return pd.DataFrame([{"metric": name, **estimates[name]._asdict(), **sample.counts} for name in METRICS])
