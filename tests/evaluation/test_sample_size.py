import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.evaluation.sample_size import max_cox_snell_r2, riley_size, sample_sizes
from tests.support.cohorts import cohort_of


def test_riley_agrees_with_r():
    # pmsampsize(type = "b", csrsquared = 0.288, parameters = 24, prevalence = 0.174)
    assert riley_size(0.288, 24, 0.174) == (623, 662, 221)


def test_an_even_outcome_allows_an_r2_of_three_quarters():
    assert max_cox_snell_r2(0.5) == pytest.approx(0.75)


def test_each_fitted_scorer_is_judged_on_its_training_stays():
    cohort = cohort_of({"x": np.arange(1200)}, np.arange(1200) % 2)
    kinds = {"few": ("index", 2), "many": ("learner", 1), "trees": ("learner", np.nan), "x": ("marker", 1)}
    scorers = pd.DataFrame.from_dict(kinds | {"variant": ("twin", 2)}, orient="index", columns=["kind", "n_parameters"])
    scorers = scorers.reset_index(names="scorer")
    fitted_on = {"index": np.arange(1200) < 1000, "learner": np.arange(1200) < 300}
    table = sample_sizes(scorers, cohort, fitted_on, 50).set_index("scorer")
    assert table["n_stays"].to_dict() == {"few": 1000, "many": 300, "trees": 300}
    assert table["is_sufficient"].to_dict() == {"few": True, "many": False, "trees": None}
    assert table.loc["few", ["n_stays", "events_per_parameter", "required_stays"]].tolist() == [1000, 250, 385]
    assert table["n_parameters"]["many"] == 50, "the LASSO kept one term of 50, and all of them count"
    assert table["note"]["trees"] == "its parameters cannot be counted"


def test_repeated_patients_qualify_the_verdict():
    cohort = cohort_of({"x": np.arange(40)}, np.arange(40) % 2, patients=np.arange(40) // 2)
    scorers = pd.DataFrame([{"scorer": "bei", "kind": "index", "n_parameters": 1}])
    assert sample_sizes(scorers, cohort, {"index": np.ones(40, dtype=bool)}, 0)["note"][0].startswith("patients repeat")
