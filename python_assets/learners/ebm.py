"""The Explainable Boosting Machine: fitted by interpret, and kept as tables of bins and scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.stats.quantiles import has_enough, nearest_points
from sepsimart.python_assets.stats.sampling import assign_holdout
from sepsimart.python_assets.study.models import Setting

STOPPING_SHARE = 0.15
"""The patients that each bag sets aside to decide when to stop; interpret's default share."""


class Ebm(Algorithm):
    label = "Explainable Boosting Machine"
    library = "interpret.glassbox"
    parallel_from = 30_000

    def fit(self, training: Training, setting: Setting, seed: int) -> Parameters:
        machine = fit_machine(training, setting, seed)
        terms = [_term(machine, term, training.inputs) for term in range(len(machine.term_features_))]
        return {"baseline": float(machine.intercept_[0]), "terms": terms}

    def coarsen(self, parameters: Parameters, training: Training, points: Mapping[str, Floats]) -> Parameters:
        return parameters | {"terms": [_coarsened(term, training, points) for term in parameters["terms"]]}

    def explain(self, parameters: Parameters, inputs: Inputs) -> tuple[float, Floats]:
        contributions = np.zeros_like(inputs.codes)
        for term in parameters["terms"]:
            # A pair's score is shared equally by its two predictors.
            share = np.array(term["scores"])[_bins(term, inputs)] / len(term["predictors"])
            contributions[:, term["predictors"]] += share[:, None]
        return parameters["baseline"], contributions


def fit_machine(training: Training, setting: Setting, seed: int) -> Any:
    from interpret.glassbox import ExplainableBoostingClassifier

    # We draw the bags, since interpret's own would split one patient's stays.
    rng = np.random.default_rng(seed)
    set_aside = [
        assign_holdout(training.outcome, training.patients, STOPPING_SHARE, rng) for _ in range(setting["outer_bags"])
    ]
    types = ["nominal" if variable.levels else "continuous" for variable in training.inputs.variables]
    machine = ExplainableBoostingClassifier(feature_types=types, n_jobs=1, random_state=seed, **setting)
    bags = np.where(np.column_stack(set_aside), -1, 1).astype(np.int8)
    return machine.fit(training.inputs.codes, training.outcome.astype(int), sample_weight=training.weights, bags=bags)


def effect_curves(parameters: Parameters, training: Inputs) -> pd.DataFrame:
    """A row per bin of each predictor's own term."""
    curves = []
    for term in parameters["terms"]:
        if len(term["predictors"]) == 1:
            variable, cuts = training.variables[term["predictors"][0]], term["cuts"][0]
            curve = {
                "predictor": variable.name,
                "bin": np.arange(len(cuts) + 1) + 1,
                "level": list(variable.levels) or None,
                "value_from": np.nan if variable.levels else [np.nan, *cuts],
                "value_below": np.nan if variable.levels else [*cuts, np.nan],
                "contribution": term["scores"],
                "contribution_sd": term["deviations"],
                "n_stays": np.bincount(_bins(term, training)[0], minlength=len(cuts) + 1),
            }
            curves.append(pd.DataFrame(curve))
    return pd.concat(curves)


def _bins(term: Parameters, inputs: Inputs) -> tuple[Ints, ...]:
    return tuple(
        np.searchsorted(cuts, inputs.codes[:, position], side="right")
        for position, cuts in zip(term["predictors"], term["cuts"], strict=True)
    )


def _coarsened(term: Parameters, training: Training, points: Mapping[str, Floats]) -> Parameters:
    """Each cut moves to the nearest point. A new bin's score is the mean of the old scores over its stays."""
    term = term | {"cuts": list(term["cuts"])}
    for axis, old_bins in enumerate(_bins(term, training.inputs)):
        position, old_cuts = term["predictors"][axis], term["cuts"][axis]
        variable, values = training.inputs.variables[position], training.inputs.codes[:, position]
        if variable.levels:
            continue
        cuts: list[float] = []
        above = np.ones(len(values), dtype=bool)
        for cut in np.unique(nearest_points(np.array(old_cuts), points[variable.name], np.sort(values))).tolist():
            if has_enough(training.patients[above & (values < cut)]) and has_enough(training.patients[values >= cut]):
                cuts.append(cut)
                above = values >= cut
        stays = np.zeros((len(cuts) + 1, len(old_cuts) + 1))
        np.add.at(stays, (np.searchsorted(cuts, values, side="right"), old_bins), 1)
        shares = stays / stays.sum(axis=1, keepdims=True)
        term["cuts"][axis] = cuts
        for table in ("scores", "deviations"):
            if term[table] is not None:
                term[table] = (shares @ term[table] if axis == 0 else term[table] @ shares.T).tolist()
    return term


def _term(machine: Any, term: int, inputs: Inputs) -> Parameters:
    """One term as plain data. interpret's first bin (missing values) and last bin (unseen levels) are dropped."""
    positions, all_cuts, all_bins = [int(position) for position in machine.term_features_[term]], [], []
    for position in positions:
        binning = machine.bins_[position][: len(positions)][-1]
        if n_levels := len(inputs.variables[position].levels):
            by_code = {int(float(code)): bin_number for code, bin_number in binning.items()}
            all_cuts.append([code + 0.5 for code in range(n_levels - 1)])
            all_bins.append([by_code.get(code, -1) for code in range(n_levels)])
        else:
            all_cuts.append(binning.tolist())
            all_bins.append(list(range(1, len(binning) + 2)))
    cells = np.ix_(*all_bins)
    has_spread = len(machine.bagged_intercept_) > 1
    return {
        "predictors": positions,
        "cuts": all_cuts,
        "scores": machine.term_scores_[term][cells].tolist(),
        "deviations": machine.standard_deviations_[term][cells].tolist() if has_spread else None,
    }
