"""Whether two markers say the same thing, and whether together they say more."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.baselines.scorer import MAX_FITTED_STAYS, BaselineClassifier
from sepsimart.python_assets.scorers.index.energy import severity
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.stats.repeats import first_stays


def marker_pairs(cohort: Cohort, design: Design, pairs: Sequence[tuple[str, str]], seed: int) -> pd.DataFrame:
    """The table `marker_pairs`. Every number of a row comes from the same stays: those that have both markers."""
    return pd.DataFrame([_pair(cohort, design, pair, seed) for pair in pairs])


def _pair(cohort: Cohort, design: Design, pair: tuple[str, str], seed: int) -> dict[str, object]:
    rows = cohort.members("index") & design.training & cohort.markers[list(pair)].notna().all(axis=1).to_numpy()
    stays = cohort.take(rows)
    panel = {marker.name: marker for marker in cohort.panel}
    alone = [
        auroc(severity(stays.markers[name].to_numpy(), panel[name]), stays.outcome, stays.weights) for name in pair
    ]
    values = stays.markers[list(pair)]
    rho, _ = _spearman(values)
    # The test takes its rows to be independent, so it gets one stay of each patient.
    _, p_value = _spearman(values[first_stays(stays.patients)])
    together = np.nan
    if not np.isnan(alone[0]):
        together = _auroc_together(replace(cohort, sets=cohort.sets.assign(pair=rows)), design, pair, seed)
    notes = {
        "too few stays, or a constant marker, for a correlation or its test": np.isnan(rho + p_value),
        "too few events, non-events or different values for an AUROC": np.isnan(together),
        "auroc_together is fitted on a seeded sample of the patients": len(stays) > MAX_FITTED_STAYS,
    }
    return {
        "marker_a": pair[0],
        "marker_b": pair[1],
        "spearman_rho": rho,
        "p_value": p_value,
        "auroc_a": alone[0],
        "auroc_b": alone[1],
        "auroc_together": together,
        "n_stays": len(stays),
        "n_events": int(stays.outcome.sum()),
        "note": "; ".join(note for note, applies in notes.items() if applies) or None,
    }


def _spearman(values: pd.DataFrame) -> tuple[float, float]:
    if len(values) < 3 or values.nunique().min() < 2:
        return np.nan, np.nan
    rho, p_value = spearmanr(values)
    return float(rho), float(p_value)


def _auroc_together(cohort: Cohort, design: Design, pair: tuple[str, str], seed: int) -> float:
    scorer = BaselineClassifier("pair", method="logistic", analysis_set="pair", variables=pair, seed=seed)
    predictions = validate(scorer, cohort, design).predictions
    if predictions["risk_score"].isna().any():
        return np.nan
    areas = [
        auroc(rows["risk_score"].to_numpy(), *cohort.stays.loc[rows.index, ["outcome", "weight"]].to_numpy().T)
        for _, rows in predictions.groupby("repetition")
    ]
    return float(np.mean(areas))
