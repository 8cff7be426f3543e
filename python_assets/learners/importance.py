"""Summaries of the explanations that stay small however many stays there are."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.frames import stack

MAX_BANDS = 20
STAYS_PER_BAND = 20


def importance(explanations: pd.DataFrame) -> pd.DataFrame:
    """Each predictor's mean absolute contribution, and its rank within the scorer."""
    terms = explanations[explanations["term"] != "baseline"].rename(columns={"term": "predictor"})
    table = (
        terms.assign(size=terms["contribution"].abs())
        .groupby(["scorer", "predictor"], as_index=False)
        .agg(importance=("size", "mean"), n_stays=("size", "size"), n_imputed=("is_imputed", "sum"))
    )
    return table.assign(importance_rank=table.groupby("scorer")["importance"].rank(method="min", ascending=False))


def dependence(explanations: pd.DataFrame) -> pd.DataFrame:
    """The contributions within each level, or each band of neighbouring values. Equal values share a band."""
    curves = []
    for (scorer, predictor), stays in explanations[explanations["term"] != "baseline"].groupby(["scorer", "term"]):
        bands = stays["level"]
        if bands.isna().all():
            n_bands = np.clip(len(stays) // STAYS_PER_BAND, 1, MAX_BANDS)
            bands = (stays["value"].rank() - 0.5) * n_bands // len(stays)
        grouped = stays.groupby(bands.to_numpy())
        curve = grouped.agg(
            level=("level", "first"),
            mean_value=("value", "mean"),
            mean_contribution=("contribution", "mean"),
            n_stays=("contribution", "size"),
        )
        low, high = (grouped["contribution"].quantile(share) for share in (0.1, 0.9))
        curve = curve.assign(contribution_p10=low, contribution_p90=high, band=np.arange(len(curve)) + 1)
        curves.append(curve.assign(scorer=str(scorer), predictor=str(predictor)))
    return stack(curves)
