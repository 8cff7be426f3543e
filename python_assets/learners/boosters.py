"""XGBoost and LightGBM, kept as their own text dumps and explained by their own TreeSHAP."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters
from sepsimart.python_assets.learners.dumps import rewrite_lightgbm, rewrite_xgboost
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.learners.trees import Pruner, Tree
from sepsimart.python_assets.study.models import Setting

SINGLE_PRECISION_ERROR = 1e-4


class Booster(Algorithm):
    rounds_key = "nrounds"

    @abstractmethod
    def _train(self, training: Training, options: Setting, rounds: int, seed: int) -> Any: ...

    @abstractmethod
    def _dump(self, booster: Any) -> str: ...

    @abstractmethod
    def _load(self, dump: str) -> Any: ...

    @abstractmethod
    def _rewrite(self, dump: str, change: Callable[[Tree], Tree]) -> str: ...

    @abstractmethod
    def _margin(self, booster: Any, matrix: Floats, rounds: int = 0) -> Floats:
        """Log-odds from the first trees, or from all where `rounds` is 0."""

    @abstractmethod
    def _shap(self, booster: Any, matrix: Floats) -> Floats:
        """TreeSHAP values: a column per column of the matrix, and then the intercept."""

    def fit(self, training: Training, setting: Setting, seed: int) -> Parameters:
        return {"trees": self._dump(self._train(training, _options(setting), setting["nrounds"], seed))}

    def coarsen(self, parameters: Parameters, training: Training, points: Mapping[str, Floats]) -> Parameters:
        return {"trees": self._rewrite(parameters["trees"], Pruner(training, points).prune)}

    def try_settings(
        self, training: Training, held_out: Inputs, settings: Sequence[Setting], seed: int
    ) -> list[Floats]:
        rounds, matrix = [setting["nrounds"] for setting in settings], held_out.matrix()
        booster = self._train(training, _options(settings[0]), max(rounds), seed)
        return [self._margin(booster, matrix, n_trees) for n_trees in rounds]

    def log_odds(self, parameters: Parameters, inputs: Inputs) -> Floats:
        return self._margin(self._load(parameters["trees"]), inputs.matrix())

    def explain(self, parameters: Parameters, inputs: Inputs) -> tuple[float, Floats]:
        booster, matrix = self._load(parameters["trees"]), inputs.matrix()
        shap = self._shap(booster, matrix)
        baseline, contributions = float(shap[0, -1]), inputs.by_predictor(shap)
        # XGBoost adds in single precision. That rounding error is added to each stay's largest term.
        rounding = self._margin(booster, matrix) - sum(contributions.T, baseline)
        largest = np.arange(len(matrix)), np.abs(contributions).argmax(axis=1)
        contributions[largest] += rounding.clip(-SINGLE_PRECISION_ERROR, SINGLE_PRECISION_ERROR)
        return baseline, contributions


class Xgboost(Booster):
    label = "XGBoost"
    library = "xgboost"

    def _train(self, training: Training, options: Setting, rounds: int, seed: int) -> Any:
        import xgboost

        fixed = {"objective": "binary:logistic", "tree_method": "hist", "nthread": 1, "seed": seed, "verbosity": 0}
        stays = xgboost.DMatrix(_single(training.inputs.matrix()), training.outcome, weight=training.weights, nthread=1)
        return xgboost.train(options | fixed, stays, rounds)

    def _dump(self, booster: Any) -> str:
        return str(booster.save_raw("json").decode())

    def _load(self, dump: str) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(dump.encode()))

    def _rewrite(self, dump: str, change: Callable[[Tree], Tree]) -> str:
        return rewrite_xgboost(dump, change)

    def _margin(self, booster: Any, matrix: Floats, rounds: int = 0) -> Floats:
        margin = booster.inplace_predict(_single(matrix), iteration_range=(0, rounds), predict_type="margin")
        return np.asarray(margin, dtype=float)

    def _shap(self, booster: Any, matrix: Floats) -> Floats:
        import xgboost

        return np.asarray(booster.predict(xgboost.DMatrix(_single(matrix), nthread=1), pred_contribs=True), dtype=float)


class Lightgbm(Booster):
    label = "LightGBM"
    library = "lightgbm"

    def _train(self, training: Training, options: Setting, rounds: int, seed: int) -> Any:
        import lightgbm

        # Without bagging_freq, bagging_fraction is ignored; without force_col_wise, a timing test picks the method.
        fixed = {"objective": "binary", "bagging_freq": 1, "force_col_wise": True, "deterministic": True}
        fixed |= {"num_threads": 1, "seed": seed, "verbosity": -1}
        stays = lightgbm.Dataset(training.inputs.matrix(), training.outcome, weight=training.weights)
        return lightgbm.train(options | fixed, stays, rounds)

    def _dump(self, booster: Any) -> str:
        return str(booster.model_to_string())

    def _load(self, dump: str) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=dump)

    def _rewrite(self, dump: str, change: Callable[[Tree], Tree]) -> str:
        return rewrite_lightgbm(dump, change)

    def _margin(self, booster: Any, matrix: Floats, rounds: int = 0) -> Floats:
        return np.asarray(booster.predict(matrix, num_iteration=rounds, raw_score=True, num_threads=1))

    def _shap(self, booster: Any, matrix: Floats) -> Floats:
        return np.asarray(booster.predict(matrix, pred_contrib=True, num_threads=1))


def _options(setting: Setting) -> Setting:
    return {name: value for name, value in setting.items() if name != "nrounds"}


def _single(matrix: Floats) -> Floats:
    """The values clipped to single precision's range, since XGBoost refuses larger ones."""
    return matrix.clip(-1e38, 1e38)
