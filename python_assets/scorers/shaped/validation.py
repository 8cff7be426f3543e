"""Validates the shaped index, and makes the curves that are published and frozen."""

from dataclasses import replace

import numpy as np

from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.scorer import Validated, predict, stack, validate
from sepsimart.python_assets.scorers.shaped.model import ShapedIndex, ShapedModel
from sepsimart.python_assets.stats.decision import fit_decision
from sepsimart.python_assets.stats.quantiles import rounded_quantiles
from sepsimart.python_assets.study.settings import IndexSettings


def validate_shaped(cohort: Cohort, design: Design, settings: IndexSettings) -> Validated[ShapedModel]:
    """The final fit is redrawn on rounded quantiles, and in that form sets the threshold and scores the holdout."""
    members = cohort.members(ShapedIndex.analysis_set)
    training, holdout = cohort.take(members & design.training), cohort.take(members & design.holdout)
    quantiles = {
        name: rounded_quantiles(training.markers[name].to_numpy(), training.patients)
        for name in training.markers.columns
    }
    # A marker whose curve could not be published must not help in the folds either.
    too_rare = frozenset(name for name, knots in quantiles.items() if len(knots.values) < 2)
    scorer = ShapedIndex(settings=settings, left_out=too_rare)
    validated = validate(scorer, cohort, replace(design, holdout=np.zeros_like(design.holdout)))
    fit = validated.fit.redrawn(quantiles, training.markers)
    decision = fit_decision(fit.log_odds(training.markers), training.outcome, training.weights, is_log_odds=True)
    predictions = stack([validated.predictions, predict(scorer, fit, decision, holdout, "holdout")])
    return replace(
        validated, fit=fit, decision=decision, description=scorer.describe(fit, decision), predictions=predictions
    )
