"""The shareable form of the robustness tables.

`robustness_taxonomy` has none: it counts nearly the same stays many times over, which would undo the rounding.
"""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.index.sharing import recount_strata, with_marker
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule
from sepsimart.python_assets.suppression.source import Source


def missingness_groups(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows, parts = rows[rows["scope"] == "all"], []
    for marker, groups in rows.groupby("marker"):
        stays = with_marker(source, str(marker))
        parts.append(recount_strata(groups, stays.assign(is_missing=stays["value"].isna()), "is_missing"))
    rule = Columns("scope", "n_stays", medians="bei_median", quartiles="bei_lower_quartile bei_upper_quartile")
    # The marker's name is dropped, or these quantiles of the index would be rounded to the marker's decimals.
    spread = rule(rows.drop(columns="marker"), source).drop(columns="n_stays")
    return rows[["marker"]].join([spread, pd.concat(parts)])


def missingness_tests(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out Fisher's test, whose p-value would reveal its four counts."""
    rows["n_rarer"] = np.minimum(rows["n_missing"], rows["n_stays"] - rows["n_missing"])
    rule = Columns(
        "marker severity_score note",
        "n_rarer n_stays n_missing",
        {"odds_ratio ci_low ci_high": 2},
        p_values="bei_p_value odds_p_value",
    )
    shared = rule(rows, source).drop(columns="n_rarer")
    return shared.assign(share_missing=shared["n_missing"] / shared["n_stays"])


def robustness_stability(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    changes = [f"{name}_changed" for name in ("tipping_marker", "energy_tier", "taxonomy_tier")]
    shared = Columns("variant imputation", " ".join(["n_stays", *(f"n_{name}" for name in changes)]))(rows, source)
    return shared.assign(**{f"share_{name}": shared[f"n_{name}"] / shared["n_stays"] for name in changes})


RULES: dict[str, Rule] = {
    "missingness_groups": missingness_groups,
    "missingness_tests": missingness_tests,
    "robustness_variants": lambda rows, source: Columns("variant label scorer", WITH_EVENTS)(rows, source).join(
        rows["note"]
    ),
    "robustness_weights": Columns("variant imputation marker", decimals={"weight": 3}),
    "robustness_stability": robustness_stability,
    "robustness_imputation": Columns("marker", "n_imputed n_observed", {"r_hat": 3}),
}
