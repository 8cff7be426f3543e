"""The one test that every registered scorer passes, and proof that it can fail."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import sepsimart
from sepsimart.python_assets.scorers.conformance import conformance_problems
from sepsimart.python_assets.scorers.registry import SCORERS, scorers_of
from sepsimart.python_assets.scorers.tables import fitted_tables
from sepsimart.python_assets.scorers.validation import with_folds
from sepsimart.python_assets.study.cohort import Measurements
from sepsimart.python_assets.study_file import load_study
from tests.frozen.hospital import MARKERS, VARIABLES, stays
from tests.learners.admission import TINY
from tests.support.cohorts import cohort_of, design_of
from tests.support.courses import WINDOW, course_cohort, course_stays
from tests.support.pages import write_files
from tests.support.studies import write_study

STAYS = stays(200, seed=4)
TABLES = ("scorer_states", "scorer_descriptions")


def cohort_from(table):
    covariates = table[["age", "sex"]]
    return cohort_of(table[list(MARKERS)], table["died"], covariates=covariates, comparators=table[["news"]] * 1.0)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """It has every class of scorer but the course score, which needs readings."""
    folder = tmp_path_factory.mktemp("conformance")
    models = TINY | {"biomarker_only": ["lactate", "urea"], "biomarker_added": ["ferritin"], "iterations": 1}
    keys = {"analyses": ["index", "baselines", "models"], "models": models, "baselines": {"trees": 25}}
    write_study(folder, STAYS, **VARIABLES, **keys)
    write_files("how-to/own-scorer.md", folder)
    return load_study(folder / "study.yml")


@pytest.mark.parametrize("recipe", SCORERS)
def test_every_registered_scorer_conforms(study, recipe):
    cohort = cohort_from(STAYS)
    if recipe == "course":
        cohort = course_cohort(*course_stays(200))
        measurements = Measurements(path="readings.csv", id="id", hours="hours", window_hours=WINDOW)
        study = study.model_copy(update={"analyses": ["course"], "measurements": measurements})
    name = SCORERS[recipe].partition(":")[2]
    scorers = scorers_of(study, with_folds(cohort, design_of(cohort, folds=2)), only=lambda kind: kind.__name__ == name)
    problems = {scorer.name: conformance_problems(scorer, cohort) for scorer in scorers}
    assert problems
    assert problems == {name: [] for name in problems}


def test_the_holdout_changes_no_state_and_only_estimators_and_baselines_have_none(study):
    holdout = STAYS.index >= 140
    other = pd.concat([STAYS[~holdout], stays(60, seed=5)], ignore_index=True)
    design = design_of(cohort_from(STAYS), folds=2, holdout=holdout)
    quick = study.model_copy(update={"scorers": {name: study.scorers[name] for name in ("ridge", "unit_weights")}})

    def learned(table):
        parts = list(fitted_tables(quick, cohort_from(table), design))
        states, described = (pd.concat(rows for name, rows in parts if name == wanted) for wanted in TABLES)
        return states.merge(described)

    first = learned(STAYS)
    pd.testing.assert_frame_equal(first, learned(other))
    without = first.loc[first["state"].isna(), "scorer"]
    assert list(without) == ["ridge", "baseline:logistic", "baseline:random_forest", "baseline:xgboost"]


class Centred(sepsimart.Scorer):
    def fit(self, stays):
        return {"mean": stays.markers["urea"].mean()}

    def risk_score(self, state, stays):
        return stays.markers["urea"].to_numpy() - state["mean"]

    def to_data(self, state):
        return state


class RanksTheBatch(Centred):
    def risk_score(self, state, stays):
        return stays.markers["urea"].rank().to_numpy()


class ExplainsHalf(Centred):
    def explain(self, state, stays):
        return stays.markers[["urea"]]


class RoundsItsState(Centred):
    def to_data(self, state):
        return {"mean": round(state["mean"])}


class KeepsAnArray(Centred):
    def to_data(self, state):
        return {"mean": np.array([state["mean"]])}


class ReadsTheOutcome(Centred):
    def risk_score(self, state, stays):
        return super().risk_score(state, stays) + stays.outcome


class RemembersWhatItScored(Centred):
    def __init__(self):
        self.seen = []

    def fit(self, stays):
        return {"mean": pd.concat([stays.markers, *self.seen])["urea"].mean()}

    def risk_score(self, state, stays):
        self.seen.append(stays.markers)
        return super().risk_score(state, stays)


class ScoresNobody(Centred):
    def risk_score(self, state, stays):
        return np.full(len(stays), np.nan)


@pytest.mark.parametrize(
    ("scorer", "problem"),
    [
        (RanksTheBatch, "depends on the other stays"),
        (ExplainsHalf, "do not add up"),
        (RoundsItsState, "scores change when its state"),
        (KeepsAnArray, "more than finite numbers"),
        (ReadsTheOutcome, "depend on the outcome"),
        (RemembersWhatItScored, "learns from held-out stays"),
        (ScoresNobody, "scores no stay"),
    ],
)
def test_each_rule_can_fail(scorer, problem):
    [found] = conformance_problems(scorer(), cohort_from(STAYS))
    assert problem in found


def test_a_user_can_run_the_checks():
    markers, outcome, covariates = (
        STAYS[list(MARKERS)],
        STAYS["died"].astype("Int32").mask(STAYS.index < 5),
        STAYS[["sex"]],
    )
    sepsimart.check_scorer(Centred(), markers, outcome)
    sepsimart.check_scorer(HistGradientBoostingClassifier(max_iter=3), markers, outcome, covariates.astype("string"))
    for scorer, problem in ((RanksTheBatch, "depends on the other stays"), (ExplainsHalf, "do not add up")):
        with pytest.raises(AssertionError, match=problem):
            sepsimart.check_scorer(scorer(), markers, outcome)
