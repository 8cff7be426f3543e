"""The admission-stage models as a careful analyst would script them: `python models_script.py FOLDER`.

It searches the same grids on the same folds, uses every core, and reads all numbers of trees off one fit. It imputes
once, and neither explains its scores nor evaluates them beyond the AUROC.
"""

import json
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from interpret.glassbox import ExplainableBoostingClassifier
from joblib import Parallel, delayed
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, ParameterGrid, PredefinedSplit
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

XGBOOST = {"objective": "binary:logistic", "nthread": 1}
LIGHTGBM = {"objective": "binary", "bagging_freq": 1, "num_threads": 1, "verbosity": -1}


def xgboost_losses(options, rounds, x, y, folds):
    return xgboost.cv(XGBOOST | options, xgboost.DMatrix(x, y), rounds, folds=folds)["test-logloss-mean"].tolist()


def lightgbm_losses(options, rounds, x, y, folds):
    return lightgbm.cv(LIGHTGBM | options, lightgbm.Dataset(x, y), rounds, folds=folds)["valid binary_logloss-mean"]


def search(losses_of, grid, *data):
    """The best options, and the best number of trees."""
    rounds = np.array(grid.pop("nrounds"))
    points = list(ParameterGrid(grid))
    losses = np.array(Parallel(-1)(delayed(losses_of)(point, int(rounds.max()), *data) for point in points))
    point, stage = np.unravel_index(losses[:, rounds - 1].argmin(), (len(points), len(rounds)))
    return points[point], int(rounds[stage])


def main(folder):
    grids = json.loads((folder / "grids.json").read_text())
    stays = pd.read_csv(folder / "stays.csv", index_col="stay")
    fold = pd.read_csv(folder / "folds.csv", index_col="stay_id")["fold"]
    training, holdout = stays.loc[fold.index], stays.drop(fold.index)
    y, y_new, folds = training.pop("died"), holdout.pop("died"), list(PredefinedSplit(fold).split())

    imputer = IterativeImputer(max_iter=20, sample_posterior=True, random_state=0)
    x, x_new = imputer.fit_transform(training), imputer.transform(holdout)
    lasso = LogisticRegressionCV(
        l1_ratios=[1], solver="liblinear", cv=folds, scoring="neg_log_loss", n_jobs=-1, use_legacy_attributes=False
    )
    kept = lasso.fit(scale(x), y).coef_[0] != 0
    x, x_new = x[:, kept], x_new[:, kept]

    ebm = GridSearchCV(
        ExplainableBoostingClassifier(n_jobs=1), grids["ebm"], scoring="neg_log_loss", cv=folds, n_jobs=-1
    )
    scores = {"ebm": ebm.fit(x, y).decision_function(x_new)}
    options, rounds = search(xgboost_losses, grids["xgboost"], x, y, folds)
    scores["xgboost"] = xgboost.train(XGBOOST | options, xgboost.DMatrix(x, y), rounds).inplace_predict(x_new)
    options, rounds = search(lightgbm_losses, grids["lightgbm"], x, y, folds)
    scores["lightgbm"] = lightgbm.train(LIGHTGBM | options, lightgbm.Dataset(x, y), rounds).predict(x_new)
    (folder / "aurocs.json").write_text(json.dumps({name: roc_auc_score(y_new, risk) for name, risk in scores.items()}))


if __name__ == "__main__":
    # The matrices are narrow, so more threads in a product would only wait for each other.
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
