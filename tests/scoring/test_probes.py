"""A frozen scorer of the user's is refused once its code gives other scores."""

import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import sepsimart
from sepsimart.python_assets.scorers.own.code import UsersCode
from sepsimart.python_assets.scorers.own.probes import Column, _stays
from sepsimart.python_assets.scorers.own.scorer import OwnData, OwnScorer
from sepsimart.python_assets.scorers.plain_data import state_as_json
from tests.support.cohorts import cohort_of

RNG = np.random.default_rng(0)
COHORT = cohort_of(
    {"lactate": RNG.lognormal(0.6, 0.5, 300), "gcs": RNG.integers(3, 16, 300), "crp": [77.7] + [np.nan] * 299},
    RNG.integers(2, size=300),
    covariates={"age": RNG.normal(65, 12, 300), "ward": ["secret ward", *RNG.choice(["east", "west"], 299)]},
    comparators={"apache": RNG.integers(40, size=300).astype(float)},
)
RULE = (
    "(x.lactate > 2) + 2 * (x.gcs <= 12) + x.age.fillna(60) / 100 + x.ward.map({'east': 1}).fillna(0)"
    " + x.crp.fillna(0) / 1000 + (x.apache > 20) / 2"
)


class Rule(sepsimart.Scorer):
    def __init__(self, text):
        self.text = text

    def risk_score(self, state, stays):
        return eval(self.text, {"x": stays.predictors.join(stays.comparators)})


def scorer_of(rule):
    return OwnScorer(Rule(rule), UsersCode("mine", seed=1))


def frozen(rule):
    scorer = scorer_of(rule)
    return state_as_json(scorer, scorer.final_fit(COHORT), COHORT)


def n_changed(text, rule):
    OwnData.model_validate_json(text)
    scorer = scorer_of(rule)
    state = scorer.from_data(json.loads(text))
    return state.probes.n_changed(partial(scorer.risk_score, state), COHORT.panel)


@pytest.fixture(scope="module")
def text():
    return frozen(RULE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> 2)", "> 2.1)"),
        ("> 2)", ">= 2)"),
        ("<= 12", "< 12"),
        ("/ 100 ", "/ 100.01 "),
        ("fillna(60)", "fillna(65)"),
        ("{'east': 1}", "{'east': 1, 'west': 0.1}"),
        ("x.ward.map({'east': 1}).fillna(0)", "(x.ward != 'west')"),
        ("(x.lactate > 2)", "(x.lactate > 2) * (x.lactate < 30)"),
        ("(x.lactate > 2)", "(x.lactate > 2) * 1 + (x.lactate > 10) * (x.gcs == 3)"),
        ("x.crp.fillna(0)", "x.crp.fillna(0).clip(upper=300)"),
        ("> 20", "> 21"),
        ("x.age.fillna(60)", "x.age"),
    ],
)
def test_an_edit_that_changes_even_rare_scores_is_found(text, old, new):
    assert n_changed(text, RULE.replace(old, new)) > 0


@pytest.mark.parametrize("rule", [RULE, RULE.replace("/ 100 ", "* 0.01 "), f"({RULE}).astype('float32')"])
def test_the_same_scores_from_other_code_are_accepted(text, rule):
    assert n_changed(text, rule) == 0


def test_a_scorer_that_fails_on_gaps_is_frozen_and_checked_on_the_other_stays():
    text = frozen("x.gcs.astype(int)")
    assert list(json.loads(text)["probes"]["scores"]) == ["usual", "unusual"]
    assert n_changed(text, "x.gcs.astype(int)") == 0 < n_changed(text, "x.gcs.astype(int).clip(4)")


def test_no_patients_value_or_rare_level_is_kept():
    text = frozen("x.lactate")
    kept = {float(number) for number in re.findall(r"\d+\.\d+", text)}
    assert len(kept) > 100
    assert not kept.intersection(COHORT.predictors[["lactate", "age", "crp"]].stack())
    assert "secret" not in text


def test_the_stays_are_drawn_as_stored_model_files_expect():
    columns = [
        Column(role="markers", name="a", usual=[1.0, 2.0, 3.0], unusual=[8.0, 9.0]),
        Column(role="covariates", name="b", usual=["x", "y"], unusual=["z"]),
    ]
    stays = pd.concat(_stays(columns, group, ()).predictors[:8] for group in ("usual", "unusual", "with_gaps"))
    cells = stays["a"].map("{:.0f}".format).replace("nan", "_") + stays["b"].fillna("_")
    assert " ".join(cells) == "2x 2x 1x 2y 1x 1y 2x 3y 8z 9z 9z 2y 8x 9z 2x 3z __ __ __ 2y _x __ 2x 3_"
