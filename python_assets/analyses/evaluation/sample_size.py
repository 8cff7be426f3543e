"""Whether the training stays were enough: events per parameter, and Riley's minimum sample size."""

from collections.abc import Mapping
from math import ceil, exp, isnan, log, nan
from typing import NamedTuple

import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.repeats import has_repeats
from sepsimart.python_assets.stats.sample import Row

SHRINKAGE = 0.9
MARGIN = 0.05
ASSUMED_NAGELKERKE_R2 = 0.15
"""Riley's default where no earlier model gives an R². Assuming it keeps the verdict independent of the results."""


class RileySize(NamedTuple):
    """The fewest stays that meet each criterion."""

    required_for_shrinkage: float = nan
    required_for_optimism: float = nan
    required_for_event_rate: float = nan


def max_cox_snell_r2(event_rate: float) -> float:
    return 1 - exp(2 * (event_rate * log(event_rate) + (1 - event_rate) * log(1 - event_rate)))


def riley_size(cox_snell_r2: float, n_parameters: float, event_rate: float) -> RileySize:
    def stays_for(shrinkage: float) -> int:
        return ceil(n_parameters / ((shrinkage - 1) * log(1 - cox_snell_r2 / shrinkage)))

    return RileySize(
        stays_for(SHRINKAGE),
        stays_for(cox_snell_r2 / (cox_snell_r2 + MARGIN * max_cox_snell_r2(event_rate))),
        ceil((1.96 / MARGIN) ** 2 * event_rate * (1 - event_rate)),
    )


def sample_sizes(
    scorers: pd.DataFrame, cohort: Cohort, fitted_on: Mapping[str, Flags], n_candidates: int
) -> pd.DataFrame:
    """A row per fitted scorer, without variants. Markers and existing scores learn too little to need one.

    `fitted_on` gives the stays of each kind's final fit.
    A learner counts all `n_candidates` terms that the LASSO was offered: the outcome was used to drop the others.
    """
    is_selected = (scorers["kind"] == "learner") & scorers["n_parameters"].notna()
    scorers = scorers.assign(n_parameters=scorers["n_parameters"].mask(is_selected, n_candidates))
    is_fitted = scorers["kind"].isin(("index", "learner", "baseline", "other")) | (scorers["n_parameters"] > 1)
    fitted, rows = scorers[is_fitted & (scorers["kind"] != "twin")].sort_values("scorer"), []
    for scorer, kind, n_parameters in fitted[["scorer", "kind", "n_parameters"]].to_numpy():
        training = fitted_on[kind]
        row = _sample_size(n_parameters, cohort.outcome[training], cohort.weights[training])
        if not row["note"] and has_repeats(cohort.patients[training]):
            row["note"] = "patients repeat, and the criteria assume independent stays, so more are needed"
        rows.append({"scorer": scorer} | row)
    return pd.DataFrame(rows)


def _sample_size(n_parameters: float, outcome: Floats, weights: Floats) -> Row:
    n_stays, n_events = len(outcome), int(outcome.sum())
    row: Row = {"n_parameters": n_parameters, "n_stays": n_stays, "n_events": n_events}
    if not (0 < n_events < n_stays and n_parameters > 0):
        note = "it learns no parameter" if n_parameters == 0 else "needs training stays with and without the event"
        empty = dict.fromkeys(("events_per_parameter", "assumed_cox_snell_r2", "required_stays"), nan)
        note = "its parameters cannot be counted" if isnan(n_parameters) else note
        return row | empty | RileySize()._asdict() | {"is_sufficient": None, "note": note}
    event_rate = float(weights @ outcome / weights.sum())
    r2 = ASSUMED_NAGELKERKE_R2 * max_cox_snell_r2(event_rate)
    size = riley_size(r2, n_parameters, event_rate)
    return row | {
        "events_per_parameter": n_events / n_parameters,
        "assumed_cox_snell_r2": r2,
        **size._asdict(),
        "required_stays": max(size),
        "is_sufficient": n_stays >= max(size),
        "note": None,
    }
