"""Rubin's rules. Estimates and their variances have shape (imputations, terms)."""

import numpy as np
import pandas as pd
from scipy import stats

from sepsimart.python_assets.arrays import Floats


def pool(estimates: Floats, variances: Floats, complete_df: float = np.inf) -> pd.DataFrame:
    """A row per term: estimate, std_error, df, ci_low, ci_high (95%), p_value and missing_information.

    `complete_df` is the residual degrees of freedom had nothing been missing, for Barnard and Rubin's correction.
    A single fit gives its own Wald interval.
    """
    n_imputations = len(estimates)
    estimate = estimates.mean(axis=0)
    between = estimates.var(axis=0, ddof=1) * (1 + 1 / n_imputations) if n_imputations > 1 else 0.0
    total = variances.mean(axis=0) + between
    share = between / total
    df = np.full(len(estimate), np.inf)
    if n_imputations > 1:
        observed_df = (1 - 2 / (complete_df + 3)) * complete_df * (1 - share)
        with np.errstate(divide="ignore"):
            df = 1 / (share**2 / (n_imputations - 1) + 1 / observed_df)
    std_error = np.sqrt(total)
    margin = stats.t.ppf(0.975, df) * std_error
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": std_error,
            "df": df,
            "ci_low": estimate - margin,
            "ci_high": estimate + margin,
            "p_value": 2 * stats.t.sf(np.abs(estimate) / std_error, df),
            "missing_information": share + (1 - share) * 2 / (df + 3),
        }
    )


def distance_to_pooled(estimates: Floats) -> Floats:
    """Each imputation's root mean square distance from the pooled estimates. The least is the representative one."""
    return np.asarray(np.sqrt(((estimates - estimates.mean(axis=0)) ** 2).mean(axis=1)))


def joint_p_value(estimates: Floats, covariances: Floats) -> float:
    """The Wald test that every term is 0, pooled by Li, Raghunathan and Rubin's D1. NaN if it cannot be made.

    Covariances have shape (imputations, terms, terms).
    """
    n_imputations, n_terms = estimates.shape
    estimate, within = estimates.mean(axis=0), covariances.mean(axis=0)
    if np.linalg.matrix_rank(within, rtol=1e-10, hermitian=True) < n_terms:
        return np.nan
    statistic = estimate @ np.linalg.solve(within, estimate)
    spread = (estimates - estimate).T @ (estimates - estimate)
    if not spread.any():
        return float(stats.chi2.sf(statistic, n_terms))
    t = n_terms * (n_imputations - 1)
    increase = (1 + 1 / n_imputations) * np.trace(np.linalg.solve(within, spread)) / t
    df = (
        4 + (t - 4) * (1 + (1 - 2 / t) / increase) ** 2
        if t > 4
        else t * (1 + 1 / n_terms) * (1 + 1 / increase) ** 2 / 2
    )
    return float(stats.f.sf(statistic / n_terms / (1 + increase), n_terms, df))
