"""One Cox regression on complete values."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.survival.likelihood import MIN_EVENTS_FOR_SANDWICH, PartialLikelihood, RiskSets
from sepsimart.python_assets.arrays import Flags, Floats

MAX_NEWTON_STEPS = 30


class NoMaximumError(Exception):
    """The likelihood rises without end, fastest along this column."""

    def __init__(self, column: int) -> None:
        self.column = column


@dataclass(frozen=True)
class CoxFit:
    coefficients: Floats
    covariance: Floats
    concordance: float
    trend_scores: Floats
    """Per term, the score for a change of its effect over time, which is near 0 under proportional hazards."""
    trend_covariance: Floats


def fit_cox(terms: Floats, risk_sets: RiskSets, penalizer: float) -> CoxFit:
    from lifelines import CoxPHFitter

    follow_up, spread = risk_sets.follow_up, terms.std(axis=0, ddof=1)
    standard = (terms - terms.mean(axis=0)) / spread
    ridge = penalizer * len(terms) * np.eye(terms.shape[1])
    frame = pd.DataFrame(standard).add_prefix("x").assign(days=follow_up.days, event=follow_up.event)
    start = _climb(standard, risk_sets, ridge)
    with warnings.catch_warnings():
        # Its guesses at separation; `_climb` has settled that.
        warnings.simplefilter("ignore")
        model = CoxPHFitter(penalizer=penalizer).fit(frame, "days", "event", initial_point=start, batch_mode=True)
    coefficients, covariance = model.params_.to_numpy(), model.variance_matrix_.to_numpy()

    # Grambsch and Therneau's score test, on the Kaplan-Meier time scale, as in R's cox.zph.
    likelihood = PartialLikelihood(risk_sets, standard, coefficients)
    time = risk_sets.share_failed()
    time -= time.mean()
    shared = likelihood.information(time)
    trend_covariance = likelihood.information(time**2) - shared @ covariance @ shared
    if follow_up.patients_repeat:
        influence = likelihood.patient_scores() @ covariance
        trends = likelihood.patient_scores(time) - influence @ shared
        # The penalty's share of the variance, which the model-based one has too. A bare sandwich would lose it.
        penalised = covariance @ ridge @ covariance
        is_thin = likelihood.effective_events(covariance) < MIN_EVENTS_FOR_SANDWICH
        covariance = _floored(influence.T @ influence + penalised, covariance, is_thin)
        trend_covariance = _floored(trends.T @ trends + shared @ penalised @ shared, trend_covariance, is_thin)
    scale = np.outer(spread, spread)
    return CoxFit(
        coefficients / spread, covariance / scale, model.concordance_index_, likelihood.score(time), trend_covariance
    )


def _floored(sandwich: Floats, model_based: Floats, is_thin: Flags) -> Floats:
    """The sandwich, with each thin term's variance raised to at least the model-based one."""
    return sandwich + np.diag(is_thin * np.maximum(np.diag(model_based - sandwich), 0))


def _climb(terms: Floats, risk_sets: RiskSets, ridge: Floats) -> Floats:
    """A starting point for lifelines, whose own steps are slow and can overflow on a skewed marker."""
    coefficients = np.zeros(terms.shape[1])
    current = PartialLikelihood(risk_sets, terms, coefficients)
    with np.errstate(all="ignore"):
        for _ in range(MAX_NEWTON_STEPS):
            try:
                step = np.linalg.solve(current.information() + ridge, current.score() - ridge @ coefficients)
            except np.linalg.LinAlgError:
                break
            if np.abs(step).max() < 1e-9:
                return coefficients
            height = current.log - coefficients @ ridge @ coefficients / 2
            for halvings in range(30):
                proposed = coefficients + step / 2**halvings
                trial = PartialLikelihood(risk_sets, terms, proposed)
                if height - 1e-7 <= trial.log - proposed @ ridge @ proposed / 2 < np.inf:
                    break
            else:
                break
            coefficients, current = proposed, trial
    raise NoMaximumError(int(np.abs(coefficients).argmax()))
