"""XGBoost and LightGBM, kept as their own text dumps and explained by their own TreeSHAP."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters, Trial
from sepsimart.python_assets.learners.dumps import lightgbm_trees, rewrite_lightgbm, rewrite_xgboost, xgboost_trees
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.learners.trees import Pruner, Tree, branches
from sepsimart.python_assets.study.models import Setting

SINGLE_PRECISION_ERROR = 1e-4
LIGHTGBM_OPTIONS = {
    "objective": "binary",
    "bagging_freq": 1,  # without it, bagging_fraction is ignored
    "force_col_wise": True,  # without it, a timing test picks the method
    "feature_pre_filter": False,  # so that the binned stays serve every min_data_in_leaf
    "deterministic": True,
    "num_threads": 1,
    "verbosity": -1,
}


class Booster(Algorithm):
    path_key = "nrounds"
    precision: ClassVar[type[np.floating]]
    """In which the library compares a value with a cut, and adds up its trees."""

    @abstractmethod
    def _dataset(self, training: Training, seed: int) -> Any:
        """The stays in the library's form. It bins them once, however many fits follow."""

    @abstractmethod
    def _train(self, dataset: Any, options: Setting, rounds: int, seed: int) -> Any: ...

    @abstractmethod
    def _dump(self, booster: Any) -> str: ...

    @abstractmethod
    def _load(self, dump: str) -> Any: ...

    @abstractmethod
    def _trees(self, booster: Any) -> list[Tree]: ...

    @abstractmethod
    def _rewrite(self, dump: str, change: Callable[[Tree], Tree]) -> str: ...

    @abstractmethod
    def _margins(self, booster: Any, matrix: Floats, rounds: Sequence[int]) -> list[Floats]:
        """Log-odds from each of these ascending numbers of trees. 0 stands for all."""

    @abstractmethod
    def _shap(self, booster: Any, matrix: Floats, tree: int | None = None) -> Floats:
        """TreeSHAP values of one tree or of all: a column per column of the matrix, and then the intercept."""

    def fit(self, training: Training, setting: Setting, seed: int) -> Parameters:
        booster = self._train(self._dataset(training, seed), _options(setting), setting["nrounds"], seed)
        return {"trees": self._dump(booster)}

    def coarsen(self, parameters: Parameters, training: Training, points: Mapping[str, Floats]) -> Parameters:
        return {"trees": self._rewrite(parameters["trees"], Pruner(training, points).prune)}

    def trial(self, training: Training, held_out: Inputs, seed: int) -> Trial:
        dataset, matrix = self._dataset(training, seed), held_out.matrix()

        def log_odds(settings: Sequence[Setting]) -> list[Floats]:
            rounds = [setting["nrounds"] for setting in settings]
            return self._margins(self._train(dataset, _options(settings[0]), rounds[-1], seed), matrix, rounds)

        return log_odds

    def log_odds(self, parameters: Parameters, inputs: Inputs) -> Floats:
        return self._margins(self._load(parameters["trees"]), inputs.matrix(), [0])[0]

    def explain(self, parameters: Parameters, inputs: Inputs) -> tuple[float, Floats]:
        booster, matrix = self._load(parameters["trees"]), inputs.matrix()
        baseline = float(self._shap(booster, matrix[:1])[0, -1])
        contributions = inputs.by_predictor(self._shap_tree_by_tree(booster, matrix))
        if self.precision is np.float32:
            # The rounding error of adding in single precision is added to each stay's largest term.
            rounding = self._margins(booster, matrix, [0])[0] - sum(contributions.T, baseline)
            largest = np.arange(len(matrix)), np.abs(contributions).argmax(axis=1)
            contributions[largest] += rounding.clip(-SINGLE_PRECISION_ERROR, SINGLE_PRECISION_ERROR)
        return baseline, contributions

    def _shap_tree_by_tree(self, booster: Any, matrix: Floats) -> Floats:
        """Stays that take the same side of every cut in a tree get the same values from it, so one stands for all."""
        columns = np.ascontiguousarray(_single(matrix).T, dtype=self.precision)
        totals = np.zeros_like(columns)
        for number, tree in enumerate(self._trees(booster)):
            cuts = branches(tree)
            group, examples = _group_stays([columns[cut.column] <= cut.cut for cut in cuts], len(matrix))
            shap = self._shap(booster, matrix[examples], number).astype(self.precision)
            for column in {cut.column for cut in cuts}:
                totals[column] += shap[:, column].take(group)
        return totals.T.astype(float)


class Xgboost(Booster):
    label = "XGBoost"
    library = "xgboost"
    precision = np.float32

    def _dataset(self, training: Training, seed: int) -> Any:
        import xgboost

        return xgboost.DMatrix(_single(training.inputs.matrix()), training.outcome, weight=training.weights, nthread=1)

    def _train(self, dataset: Any, options: Setting, rounds: int, seed: int) -> Any:
        import xgboost

        fixed = {"objective": "binary:logistic", "tree_method": "hist", "nthread": 1, "seed": seed, "verbosity": 0}
        return xgboost.train(options | fixed, dataset, rounds)

    def _dump(self, booster: Any) -> str:
        return str(booster.save_raw("json").decode())

    def _load(self, dump: str) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(dump.encode()))

    def _trees(self, booster: Any) -> list[Tree]:
        return xgboost_trees(self._dump(booster))

    def _rewrite(self, dump: str, change: Callable[[Tree], Tree]) -> str:
        return rewrite_xgboost(dump, change)

    def _margins(self, booster: Any, matrix: Floats, rounds: Sequence[int]) -> list[Floats]:
        stays = _single(matrix)
        return [
            booster.inplace_predict(stays, iteration_range=(0, end), predict_type="margin").astype(float)
            for end in rounds
        ]

    def _shap(self, booster: Any, matrix: Floats, tree: int | None = None) -> Floats:
        import xgboost

        trees = booster if tree is None else booster[tree]
        return np.asarray(trees.predict(xgboost.DMatrix(_single(matrix), nthread=1), pred_contribs=True), dtype=float)


class Lightgbm(Booster):
    label = "LightGBM"
    library = "lightgbm"
    precision = np.float64

    def _dataset(self, training: Training, seed: int) -> Any:
        import lightgbm

        options = LIGHTGBM_OPTIONS | {"seed": seed}
        return lightgbm.Dataset(training.inputs.matrix(), training.outcome, weight=training.weights, params=options)

    def _train(self, dataset: Any, options: Setting, rounds: int, seed: int) -> Any:
        import lightgbm

        return lightgbm.train(options | LIGHTGBM_OPTIONS | {"seed": seed}, dataset, rounds, keep_training_booster=True)

    def _dump(self, booster: Any) -> str:
        return str(booster.model_to_string())

    def _load(self, dump: str) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=dump)

    def _trees(self, booster: Any) -> list[Tree]:
        return lightgbm_trees(self._dump(booster))

    def _rewrite(self, dump: str, change: Callable[[Tree], Tree]) -> str:
        return rewrite_lightgbm(dump, change)

    def _margins(self, booster: Any, matrix: Floats, rounds: Sequence[int]) -> list[Floats]:
        stretches = (
            booster.predict(matrix, start, end - start, raw_score=True, num_threads=1)
            for start, end in pairwise([0, *rounds])
        )
        return list(accumulate(stretches))

    def _shap(self, booster: Any, matrix: Floats, tree: int | None = None) -> Floats:
        start, n_trees = (0, 0) if tree is None else (tree, 1)
        return np.asarray(booster.predict(matrix, start, n_trees, pred_contrib=True, num_threads=1))


def _group_stays(sides: Sequence[Flags], n_stays: int) -> tuple[Ints, Ints]:
    """Groups the stays whose flags are all equal. Gives each stay's group, and a stay of each group."""
    group = np.zeros(n_stays, dtype=np.int64)
    # The flags become binary digits. Numbering the groups afresh after every 30 keeps that within 64 bits.
    for first in range(0, len(sides), 30):
        for side in sides[first : first + 30]:
            group <<= 1
            group |= side
        group = pd.factorize(group)[0]
    examples = np.empty(group.max() + 1, dtype=np.int64)
    examples[group] = np.arange(n_stays)
    return group, examples


def _options(setting: Setting) -> Setting:
    return {name: value for name, value in setting.items() if name != "nrounds"}


def _single(matrix: Floats) -> Floats:
    """The values clipped to single precision's range, since XGBoost refuses larger ones."""
    return matrix.clip(-1e38, 1e38)
