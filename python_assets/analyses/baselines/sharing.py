"""The shareable form of the baselines' tables.

`baseline_folds` has none: it counts nearly the same stays many times over, which would undo the rounding.
"""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.baselines.cut_points import band_of
from sepsimart.python_assets.analyses.index.sharing import recount_strata, with_marker
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule
from sepsimart.python_assets.suppression.source import Source


def cut_point_bands(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    parts = []
    for marker, bands in rows.groupby("marker"):
        stays = with_marker(source, str(marker)).dropna(subset="value")
        band = band_of(stays["value"].to_numpy(), sorted(bands["value_up_to"].dropna())) + 1
        parts.append(recount_strata(bands, stays.assign(band=band), "band"))
    return rows[["marker", "label", "value_above", "value_up_to"]].join(pd.concat(parts))


def cut_point_aurocs(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A cut point's AUROC is computed from its bands' four counts.

    So it is shown only if they all are, to two decimals.
    """
    bands = cut_point_bands(source.read("cut_point_bands"), source)
    is_counted = ~rows["marker"].isin(bands.loc[bands["n_events"].isna(), "marker"])
    rows.loc[~is_counted, ["auroc", "ci_low", "ci_high", "p_value"]] = np.nan
    rule = Columns(
        "marker cut_point bad_side", "n_stays n_events", {"auroc ci_low ci_high": 2}, "marker_auroc", "p_value"
    )
    return rule(rows, source)


RULES: dict[str, Rule] = {
    "baseline_models": Columns(
        "scorer name role method folds note",
        f"{WITH_EVENTS} n_fitted",
        {"fold_auroc_mean fold_auroc_sd": 2},
        areas="loo_auroc",
    ),
    "baseline_inputs": Columns("scorer variable", "n_missing"),
    "baseline_importance": Columns("marker importance_rank", "n_stays", {"mean_abs_shap": 3}),
    "marker_pairs": Columns(
        "marker_a marker_b note", WITH_EVENTS, {"spearman_rho": 2}, "auroc_a auroc_b auroc_together", "p_value"
    ),
    "cut_point_bands": cut_point_bands,
    "cut_point_aurocs": cut_point_aurocs,
}
