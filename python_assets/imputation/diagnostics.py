"""Whether the chains mixed. A category is described by the share of its commonest level."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.imputation.mice import Mice, summarised


def chain_trace(mice: Mice) -> pd.DataFrame:
    """imputation, iteration (both from 1), variable, and the mean and sd of its imputed values."""
    n_imputations, n_iterations = mice.trace.shape[:2]
    rows = pd.MultiIndex.from_product(
        [range(1, n_imputations + 1), range(1, n_iterations + 1), [variable.name for variable in mice.variables]],
        names=["imputation", "iteration", "variable"],
    )
    return pd.DataFrame(mice.trace.reshape(-1, 2), rows, ["mean", "sd"]).dropna(subset="mean").reset_index()


def imputation_summary(mice: Mice) -> pd.DataFrame:
    """variable, n_observed, n_imputed, observed_mean, observed_sd, imputed_mean, imputed_sd, r_hat and note."""
    rows = {
        name: {"n_observed": n, "n_imputed": 0, "note": f"{'too rare' if n else 'never observed'}, so not imputed"}
        for name, n in mice.training.count().items()
    }
    for position, variable in enumerate(mice.variables):
        codes = variable.encode(mice.training)
        observed = pd.Series(summarised(variable, codes[~np.isnan(codes)]))
        mean, sd = mice.trace[:, -1, position].mean(axis=0)
        rows[variable.name] = {
            "n_observed": len(observed),
            "n_imputed": len(codes) - len(observed),
            "observed_mean": observed.mean(),
            "observed_sd": observed.std(),
            "imputed_mean": mean,
            "imputed_sd": sd,
            "r_hat": r_hat(mice.trace[:, :, position, 0]),
            "note": "share of the commonest level" if variable.levels else None,
        }
    columns = ["n_observed", "n_imputed", "observed_mean", "observed_sd", "imputed_mean", "imputed_sd", "r_hat", "note"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="variable"), columns).reset_index()


def r_hat(chains: Floats) -> float:
    """Gelman and Rubin's ratio on the second half of (chains, iterations). Near 1 where they mixed."""
    late = chains[:, chains.shape[1] // 2 :]
    n_chains, length = late.shape
    if min(n_chains, length) < 2 or not np.ptp(late, axis=1).max() > 0:
        return np.nan
    return float(np.sqrt((length - 1) / length + late.mean(axis=1).var(ddof=1) / late.var(axis=1, ddof=1).mean()))
