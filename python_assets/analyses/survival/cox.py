"""Cox regression on the markers and covariates: pooled over imputations, and on complete cases."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.survival.cox_fit import CoxFit, NoMaximumError, fit_cox
from sepsimart.python_assets.analyses.survival.follow_up import FollowUp
from sepsimart.python_assets.analyses.survival.likelihood import RiskSets
from sepsimart.python_assets.analyses.survival.terms import (
    SEPARATING,
    Term,
    candidate_terms,
    first_collinear,
    predictors_of,
    unit_of,
)
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.imputation.diagnostics import imputation_summary
from sepsimart.python_assets.imputation.mice import MAX_VARIABLES, N_IMPUTATIONS, fit_mice
from sepsimart.python_assets.imputation.pooling import joint_p_value, pool
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.sampling import sample_patients

MAX_STAYS = 50_000
MIN_EVENTS = 10
EVENTS_PER_TERM = 10
PENALIZER = 0.1
N_ITERATIONS = 10

_MODEL_COLUMNS = [
    *("model", "n_stays", "n_patients", "n_events", "is_sampled", "imputations", "max_r_hat", "terms", "penalizer"),
    *("variance_method", "concordance", "proportional_hazards_p", "note"),
]
_ESTIMATE_COLUMNS = [
    *("coefficient", "std_error", "hazard_ratio", "ci_low", "ci_high", "p_value", "sd", "hazard_ratio_per_sd"),
    *("ci_low_per_sd", "ci_high_per_sd", "missing_information", "proportional_hazards_p"),
]


def cox_regression(
    cohort: Cohort, follow_up: FollowUp, seed: int, progress: Progress = silent
) -> dict[str, pd.DataFrame]:
    """The tables cox_models and cox_terms, for stays that have follow-up."""
    predictors = predictors_of(cohort)
    units = {marker.name: unit_of(marker) for marker in cohort.panel}
    # A variable that is never observed would leave no complete case.
    complete = predictors.dropna(axis=1, how="all").notna().all(axis=1).to_numpy()
    members = {"all_stays": np.arange(len(cohort))} | ({} if complete.all() else {"complete_cases": complete})
    models, terms = [], []
    for name, rows in members.items():
        progress(f"Cox regression on {name.replace('_', ' ')}")
        sample = sample_patients(follow_up.patients[rows], MAX_STAYS, seed)
        model, estimates = _model(predictors.iloc[rows].iloc[sample], follow_up.take(rows).take(sample), units, seed)
        models.append(model | {"model": name, "is_sampled": not sample.all()})
        terms.append(estimates.assign(model=name))
    return {"cox_models": pd.DataFrame(models, columns=_MODEL_COLUMNS), "cox_terms": stack(terms)}


def _model(
    predictors: pd.DataFrame, follow_up: FollowUp, units: Mapping[str, str], seed: int
) -> tuple[dict[str, Any], pd.DataFrame]:
    model: dict[str, Any] = {
        "n_stays": len(follow_up),
        "n_patients": follow_up.n_patients,
        "n_events": follow_up.n_events,
    }
    if follow_up.take(follow_up.event).n_patients < MIN_EVENTS:
        return model | {"note": f"not fitted: fewer than {MIN_EVENTS} patients with an event"}, pd.DataFrame()
    if not follow_up.has_contrast:
        return model | {"note": "not fitted: no stay outlasted an event"}, pd.DataFrame()
    reasons = candidate_terms(predictors, follow_up)
    used = predictors[list(dict.fromkeys(term.variable for term, reason in reasons.items() if not reason))]
    datasets = [used]
    if used.isna().any(axis=None):
        if used.shape[1] > MAX_VARIABLES:
            return model | {"note": f"not fitted: more than {MAX_VARIABLES} variables to impute"}, pd.DataFrame()
        datasets, model["max_r_hat"] = _impute(used, follow_up, seed)
    kept, fits, dropped = _fit_all([term for term in reasons if not reasons[term]], datasets, follow_up)
    described = _describe(reasons | dropped, predictors, units)
    if not kept:
        estimates = pd.DataFrame(columns=_ESTIMATE_COLUMNS, dtype=float)
        return model | {"note": "not fitted: every term was dropped"}, described.join(estimates)

    estimates = _estimates(kept, fits, predictors).set_axis([list(reasons).index(term) for term in kept])
    model |= {
        "imputations": len(fits) if len(fits) > 1 else 0,
        "terms": len(kept),
        "penalizer": _penalizer(follow_up, len(kept)),
        "variance_method": "clustered_by_patient" if follow_up.patients_repeat else "model_based",
        "concordance": np.mean([fit.concordance for fit in fits]),
        "proportional_hazards_p": joint_p_value(
            np.array([fit.trend_scores for fit in fits]), np.array([fit.trend_covariance for fit in fits])
        ),
    }
    if np.isnan(model["proportional_hazards_p"]):
        model["note"] = "too few event days to test proportional hazards for all terms at once"
    table = described.join(estimates)
    for columns, note in (
        (["ci_low", "ci_high"], "the ratio or its interval is too extreme to represent; see the coefficient"),
        (["proportional_hazards_p"], "too few event days to test proportional hazards"),
    ):
        table.loc[table["note"].isna() & table[columns].isna().any(axis=1), "note"] = note
    return model, table


def _impute(predictors: pd.DataFrame, follow_up: FollowUp, seed: int) -> tuple[list[pd.DataFrame], float]:
    """Imputes with the event and the cumulative hazard as predictors. Without them hazard ratios shrink towards 1."""
    risk_sets = RiskSets(follow_up)
    hazard = risk_sets.while_at_risk(1 / risk_sets.efron_sum(np.ones((len(follow_up), 1))))[:, 0]
    inputs = predictors.add_prefix("of ").assign(event=follow_up.event.astype(float), hazard=hazard)
    mice = fit_mice(inputs, seed, keep_measured=True, n_iterations=N_ITERATIONS)
    datasets = [mice.completed(k).iloc[:, :-2].set_axis(predictors.columns, axis=1) for k in range(N_IMPUTATIONS)]
    return datasets, imputation_summary(mice)["r_hat"].max()


def _penalizer(follow_up: FollowUp, n_terms: int) -> float:
    return PENALIZER if follow_up.n_events < EVENTS_PER_TERM * n_terms else 0.0


def _fit_all(
    terms: Sequence[Term], datasets: Sequence[pd.DataFrame], follow_up: FollowUp
) -> tuple[list[Term], list[CoxFit], dict[Term, str]]:
    """The terms that every data set can estimate, a fit to each data set, and why the other terms were dropped."""
    kept, dropped, risk_sets = list(terms), {}, RiskSets(follow_up)
    fits: list[CoxFit] = []
    while kept and len(fits) < len(datasets):
        values = np.column_stack([term.values(datasets[len(fits)]) for term in kept])
        if (collinear := first_collinear(values, follow_up)) is not None:
            dropped[kept.pop(collinear)], fits = "dropped: the terms before it determine it", []
            continue
        try:
            fits.append(fit_cox(values, risk_sets, _penalizer(follow_up, len(kept))))
        except NoMaximumError as error:
            dropped[kept.pop(error.column)], fits = SEPARATING, []
    return kept, fits, dropped


def _describe(reasons: Mapping[Term, str | None], predictors: pd.DataFrame, units: Mapping[str, str]) -> pd.DataFrame:
    rows = []
    for term, reason in reasons.items():
        column = predictors[term.variable]
        unit = units.get(term.variable, "per 1 unit" if pd.api.types.is_numeric_dtype(column) else None)
        if term.level is not None:
            # A dropped level's stays join the reference.
            others = (level for level in sorted(column.dropna().unique()) if level != term.level)
            unit = "against " + " or ".join(level for level in others if reasons.get(Term(term.variable, level), True))
        rows.append((term.name, term.variable, term.level, unit, column.count(), reason))
    return pd.DataFrame(rows, columns=["term", "variable", "level", "unit", "n_observed", "note"])


def _estimates(terms: Sequence[Term], fits: Sequence[CoxFit], predictors: pd.DataFrame) -> pd.DataFrame:
    pooled = pool(np.array([fit.coefficients for fit in fits]), np.array([np.diag(fit.covariance) for fit in fits]))
    variances = np.array([np.diag(fit.trend_covariance) for fit in fits])
    trends = pool(np.array([fit.trend_scores for fit in fits]), np.where(variances > 1e-10, variances, np.nan))
    sd = np.array([predictors[term.variable].std() if term.level is None else np.nan for term in terms])
    logs = pooled[["estimate", "ci_low", "ci_high"]].rename(columns={"estimate": "hazard_ratio"})
    logs = logs.join(logs.mul(sd, axis=0).add_suffix("_per_sd"))
    ratios = logs.where(logs.abs() < np.log(np.finfo(float).max)).apply(np.exp)
    return ratios.join(pooled[["std_error", "p_value", "missing_information"]]).assign(
        coefficient=pooled["estimate"], sd=sd, proportional_hazards_p=trends["p_value"]
    )
