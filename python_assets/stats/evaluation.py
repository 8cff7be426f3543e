"""The warehouse's metrics and curves for anybody's predictions, without a study."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.stats.bootstrap import draws_for
from sepsimart.python_assets.stats.metrics import OF_ALERTS, evaluate_samples
from sepsimart.python_assets.stats.sample import Sample
from sepsimart.python_assets.threads import one_blas_thread


@dataclass(frozen=True)
class Evaluation:
    """Frames with the columns of the warehouse's tables of these names.

    With too few events or non-events the curves are empty, and `metrics` says so in its notes.
    """

    metrics: pd.DataFrame
    """A row per metric: its estimate and 95% interval, or a note on why there is none."""
    curve_points: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The ROC and precision-recall curves."""
    calibration_bins: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The observed event rate against the mean probability, in up to ten groups."""
    decision_curves: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The net benefit at each threshold from 1% to 99%."""
    confusion_matrices: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The four counts at `threshold`; empty without one."""


def evaluate(
    outcome: ArrayLike,
    probability: ArrayLike,
    *,
    patient: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    threshold: float | None = None,
    name: str = "predictions",
    bootstrap: int = 1000,
    seed: int = 42,
    min_events: int = 10,
) -> Evaluation:
    """Discrimination, calibration and net benefit of predictions for stays that the model was not fitted on.

    A stay with a missing outcome or probability is left out, and `n_stays` counts the others. Series are matched by
    their index, and anything else by position.

    Args:
        outcome: 1 or True for an event, 0 or False for none.
        probability: The predicted probability of the event. Both columns of `predict_proba` will do.
        patient: Each stay's patient. Give it where a patient can have several stays, or intervals are too narrow.
        weight: Weights for censoring, such as `stays.weight`.
        threshold: A probability above this is an alert. Sensitivity, specificity and the like need it.
        name: What the column `scorer` says.
        bootstrap: The number of draws. Above 50,000 stays, or with 0, intervals are analytic.
        seed: The seed of the draws.
        min_events: The fewest events, and non-events, that metrics are given for.

    Raises:
        InputError: Where an argument is not what is described here.
    """
    if np.ndim(probability) == 2 and np.shape(probability)[1] == 2:
        probability = probability.iloc[:, 1] if isinstance(probability, pd.DataFrame) else np.asarray(probability)[:, 1]
    given = {"outcome": outcome, "probability": probability, "patient": patient, "weight": weight}
    stays = _aligned({key: values for key, values in given.items() if values is not None})
    stays = stays.dropna(subset=["outcome", "probability"])
    observed, predicted = _numbers(stays, "outcome"), _numbers(stays, "probability")
    weights = _numbers(stays, "weight") if "weight" in stays else np.ones(len(stays))
    patients = pd.factorize(stays["patient"])[0] if "patient" in stays else np.arange(len(stays))
    problems = {
        "`outcome` must be 1 for an event and 0 for none": not np.isin(observed, (0, 1)).all(),
        "`probability` must lie between 0 and 1": ((predicted < 0) | (predicted > 1)).any(),
        "`patient` is missing for some stays": (patients < 0).any(),
        "`weight` must be above 0 for each stay with an outcome": not (np.isfinite(weights) & (weights > 0)).all(),
        "`threshold` must lie between 0 and 1": threshold is not None and not 0 <= threshold <= 1,
        "`bootstrap` must not be negative": bootstrap < 0,
        "`min_events` must be at least 2": min_events < 2,
    }
    if found := [problem for problem, is_found in problems.items() if is_found]:
        raise InputError(f"{'; '.join(found)}.")

    alerts = np.full(len(stays), np.nan) if threshold is None else (predicted > threshold).astype(float)
    # The average precision assumes weights of 1 or more. No metric depends on their scale.
    weights = weights / weights.min(initial=1)
    sample = Sample(np.arange(len(stays)), patients, observed, weights, predicted, predicted, alerts)
    draws = draws_for(patients, bootstrap, seed) if bootstrap else None
    with one_blas_thread():
        tables = evaluate_samples([sample], draws, min_events=min_events, is_new_data=True)
    if threshold is None:
        metrics = tables["metrics"]
        metrics.loc[metrics["metric"].isin(OF_ALERTS), "note"] = "no `threshold` was given"
    labels = {"scorer": name, "validation": "external"}
    return Evaluation(**{table: rows.assign(**labels)[[*labels, *rows]] for table, rows in tables.items()})


def _aligned(columns: dict[str, ArrayLike]) -> pd.DataFrame:
    series = {}
    for name, values in columns.items():
        if np.ndim(values) == 2 and np.shape(values)[1] == 1:
            values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ravel(values)
        if np.ndim(values) != 1 or np.size(values) != np.size(columns["outcome"]):
            raise InputError(f"`{name}` needs one value for each stay.")
        series[name] = values
    indices = [values.index for values in series.values() if isinstance(values, pd.Series)]
    for index in indices[1:]:
        if not (index.equals(indices[0]) or (index.is_unique and index.isin(indices[0]).all())):
            raise InputError("The series have different indices. Align them, or pass arrays to match by position.")
    return pd.DataFrame(series, index=indices[0] if indices else None)


def _numbers(stays: pd.DataFrame, name: str) -> Floats:
    numbers = pd.to_numeric(stays[name], errors="coerce")
    if numbers.count() < stays[name].count():
        raise InputError(f"`{name}` must hold numbers.")
    return numbers.to_numpy(dtype=float, na_value=np.nan)
