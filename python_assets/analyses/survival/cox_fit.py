"""One Cox regression on complete values."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.survival.likelihood import MIN_EVENTS_FOR_SANDWICH, PartialLikelihood, RiskSets
from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.stats.repeats import sandwich

MAX_NEWTON_STEPS = 30


class NoMaximumError(Exception):
    """The likelihood has no maximum. `column` is the term whose coefficient grows fastest."""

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
    start = _starting_point(standard, risk_sets, ridge)
    with warnings.catch_warnings():
        # lifelines warns of possible separation, which `_starting_point` has ruled out.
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
        influence = covariance @ likelihood.score_residuals()
        trends = likelihood.score_residuals(time) - shared @ influence
        # Add the variance that comes from the penalty, which the model-based estimate includes and the sandwich omits.
        penalised = covariance @ ridge @ covariance
        has_few_events = likelihood.effective_events(covariance) < MIN_EVENTS_FOR_SANDWICH
        covariance = _floored(sandwich(influence, follow_up.patients) + penalised, covariance, has_few_events)
        of_trends = sandwich(trends, follow_up.patients) + shared @ penalised @ shared
        trend_covariance = _floored(of_trends, trend_covariance, has_few_events)
    scale = np.outer(spread, spread)
    return CoxFit(
        coefficients / spread, covariance / scale, model.concordance_index_, likelihood.score(time), trend_covariance
    )


def _floored(robust: Floats, model_based: Floats, has_few_events: Flags) -> Floats:
    """The robust covariance. A term that rests on few events gets at least its model-based variance."""
    return robust + np.diag(has_few_events * np.maximum(np.diag(model_based - robust), 0))


def _starting_point(terms: Floats, risk_sets: RiskSets, ridge: Floats) -> Floats:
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
