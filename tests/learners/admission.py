"""The synthetic admission cohort in memory, and grids small enough for tests."""

import numpy as np

from sepsimart.python_assets.inputs.synthetic.admission import admission_cohort
from sepsimart.python_assets.learners.fitting import fitted_on
from sepsimart.python_assets.learners.scoring import score_models
from sepsimart.python_assets.scorers.admission import admission_models
from sepsimart.python_assets.scorers.validation import with_folds
from sepsimart.python_assets.study.models import Models
from tests.support.cohorts import cohort_of, design_of
from tests.support.scorers import own_tables

LEARNERS = ["logistic", "ebm", "xgboost", "lightgbm"]
TINY = {
    "imputations": 2,
    "iterations": 2,
    "logistic": {"l1_ratio": 0.5, "penalty": [0.003, 0.03]},
    "ebm": {"max_bins": 16, "learning_rate": 0.1, "max_rounds": 15, "outer_bags": 2},
    "xgboost": {"eta": 0.2, "max_depth": 2, "min_child_weight": 1, "nrounds": [5, 20]},
    "lightgbm": {
        "num_leaves": 4,
        "learning_rate": 0.2,
        "min_data_in_leaf": 10,
        "feature_fraction": 0.7,
        "nrounds": [5, 20],
    },
}


def as_cohort(stays):
    covariates = [name for name in ("age", "sex", "ward") if name in stays]
    markers = stays.drop(columns=["stay_id", "sepsis_3", *covariates])
    return cohort_of(markers, stays["sepsis_3"], covariates=stays[covariates])


def stays_with_wards(n_stays=500):
    """Ward `c` has much more sepsis than `a` and `b`."""
    stays, rng = admission_cohort(n_stays), np.random.default_rng(0)
    is_c = rng.random(n_stays) < 0.1 + 0.4 * stays["sepsis_3"]
    return stays.assign(ward=np.where(is_c, "c", rng.choice(["a", "b"], n_stays)))


def fit_models(cohort, design, settings, seed):
    tables = own_tables(admission_models(settings, seed, with_folds(cohort, design)), cohort, design)
    return {name: rows for name, rows in tables.items() if not name.startswith("scorer_")}


class Analysis:
    """Fitted on the first stays, and judged on the rest."""

    def __init__(self, stays, n_training=350, *, grids=TINY, folds=3, **settings):
        self.stays, self.cohort, settings = stays, as_cohort(stays), Models(**grids | settings)
        self.design = design_of(self.cohort, folds=folds, holdout=np.arange(len(stays)) >= n_training)
        self.tables = fit_models(self.cohort, self.design, settings, 42)
        self.in_sample = fitted_on(self.cohort, self.design.training, settings, 42)

    def score(self, cohort=None):
        """Its own cohort, or new stays."""
        unseen = np.ones(len(cohort or ()), dtype=bool)
        return score_models(
            self.tables["model_parameters"],
            self.tables["model_imputers"],
            cohort or self.cohort,
            in_sample=~unseen if cohort else self.in_sample,
            judged=unseen if cohort else self.design.holdout,
            validation="external" if cohort else "holdout",
        )
