"""What a user's estimator is given, and what is said of each mistake."""

import json
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sepsimart
from sepsimart.python_assets.inputs.landing.digest import study_digest
from sepsimart.python_assets.scorers.own.code import UsersCode
from sepsimart.python_assets.scorers.own.scorer import OwnScorer
from sepsimart.python_assets.scorers.tables import fitted_tables
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.study_file import load_study
from tests.support.cohorts import cohort_of, design_of
from tests.support.studies import PLAIN_MARKERS, plain_stays, write_study

STAYS = plain_stays(90).assign(ward=["secret ward", "east", "west"] * 29 + ["east", "east", None])
STAYS.loc[3, "gcs"] = np.nan
NUMBERS = cohort_of(STAYS[list(PLAIN_MARKERS)], STAYS["died"])
COHORT = cohort_of(STAYS[list(PLAIN_MARKERS)], STAYS["died"], covariates=STAYS[["ward"]])


def validated(given, cohort=NUMBERS):
    return validate(OwnScorer(given, UsersCode("mine", seed=1)), cohort, design_of(cohort, folds=2))


def imputed(classifier):
    return make_pipeline(SimpleImputer(), classifier)


def test_an_estimator_gets_a_frame_with_gaps_and_the_training_levels():
    class Recording:
        def fit(self, X, y):
            self.fitted_on = X

        def predict_proba(self, X):
            self.scored = X
            return np.full((len(X), 2), 0.5)

    scorer = OwnScorer(Recording(), UsersCode("mine", seed=1))
    state = scorer.fit(COHORT.take((STAYS["ward"] != "west").to_numpy()))
    scorer.risk_score(state, COHORT)
    fitted_on, scored = vars(state.state.estimator).values()
    assert list(fitted_on) == ["gcs", "lactate", "sodium", "ward"]
    assert list(scored["ward"].cat.categories) == list(fitted_on["ward"].cat.categories) == ["east", "secret ward"]
    assert scored.isna().sum().tolist() == [1, 0, 0, 30]


@pytest.mark.parametrize(
    "estimator",
    [
        imputed(LogisticRegression(C=1e6)),
        make_pipeline(imputed(LogisticRegression(C=1e6))),
        GridSearchCV(imputed(LogisticRegression()), {"logisticregression__C": [1e6]}, cv=2),
    ],
    ids=["pipeline", "nested", "search"],
)
def test_censoring_weights_reach_the_classifier(estimator):
    cohort = cohort_of({"gcs": STAYS["gcs"]}, STAYS["died"], weights=np.where(STAYS["died"], 1, 4))
    scores = validated(estimator, cohort).final.scores(cohort)
    assert np.average(scores["probability"], weights=cohort.weights) == pytest.approx(30 / 270, abs=0.002)


class Unweighted(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X, y)


@pytest.mark.parametrize(
    "estimator",
    [
        Unweighted(),
        imputed(Unweighted()),
        VotingClassifier([("a", imputed(LogisticRegression())), ("b", Unweighted())], voting="soft"),
        VotingClassifier([("a", LogisticRegression())], voting="soft"),
        CalibratedClassifierCV(imputed(LogisticRegression()), cv=KFold(shuffle=True, random_state=0)),
    ],
    ids=["alone", "pipeline", "ensemble", "weighted ensemble", "calibrated"],
)
def test_the_true_risks_are_found_under_censoring_with_or_without_sample_weight(estimator):
    # The risks are 10% and 50%. Follow-up loses a fifth of the events, and half of the others.
    marker, outcome = np.repeat([[0, 0, 1, 1], [1, 0, 1, 0]], [80, 450, 400, 250], axis=1)
    cohort = cohort_of({"gcs": marker}, outcome, weights=np.where(outcome, 1.25, 2))
    scorer = OwnScorer(estimator, UsersCode("mine", seed=1))
    risk = scorer.risk_score(scorer.fit(cohort), cohort)
    assert expit(risk[[0, -1]]) == pytest.approx([0.1, 0.5], abs=0.01)


def test_the_threshold_is_set_out_of_fold():
    cohort = cohort_of({"noise": np.arange(90.0) * 7 % 90}, np.arange(90) % 2, weights=1 + np.arange(90) % 3)
    final = validated(KNeighborsClassifier(1), cohort).final
    assert final.scores(cohort)["probability"].round().tolist() == cohort.outcome.tolist()
    assert final.decision.threshold > 30, "no threshold helps out of fold, though in sample 0 is perfect"


def test_a_ranking_gets_a_logistic_map():
    result = validated(imputed(LinearSVC()))
    assert result.final.decision.slope not in (0, 1)
    assert result.predictions["probability"].mean() == pytest.approx(1 / 3, abs=0.06)


def test_random_fits_repeat_and_leave_the_global_generator_alone():
    search = GridSearchCV(RandomForestClassifier(3), {"max_depth": [1, 5]}, cv=KFold(2, shuffle=True))
    before = np.random.get_state()[1].tolist()  # noqa: NPY002
    pd.testing.assert_frame_equal(validated(search).predictions, validated(search).predictions)
    assert np.random.get_state()[1].tolist() == before  # noqa: NPY002


def test_a_scorer_can_keep_its_fit_on_itself_and_cannot_touch_the_cohort_or_see_held_out_outcomes():
    class Careless(sepsimart.Scorer):
        def fit(self, stays):
            self.n_stays, stays.markers.iloc[:] = len(stays), 0

        def risk_score(self, state, stays):
            lactate, stays.markers.iloc[:] = stays.markers["lactate"].sort_values(), 0
            return lactate + self.n_stays + np.nansum(stays.outcome)

    final = validated(Careless()).final
    assert final.scores(NUMBERS)["risk_score"].tolist() == (STAYS["lactate"] + 90).tolist()


def study_with(folder, code, reference="mine.py:make", name="mine"):
    (folder / "mine.py").write_text(textwrap.dedent(code).lstrip("\n"))
    covariates = {"ward": {"column": "ward", "type": "category"}}
    return load_study(write_study(folder, STAYS, scorers={name: reference}, covariates=covariates))


def own_tables(study):
    parts = fitted_tables(study, COHORT, design_of(COHORT, folds=2))
    return {name: rows for name, rows in parts if "mine" in set(rows.get("scorer", ()))}


def scorer_with(*lines):
    """Its first line is the file's third."""
    return "import sepsimart\nclass make(sepsimart.Scorer):\n" + "".join(f"    {line}\n" for line in lines)


LACTATE = "def risk_score(self, state, stays): return stays.markers['lactate']"
LOGISTIC = """
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
def make():
    return """


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def make(:\n", "line 1: the scorer 'mine' has a syntax error"),
        ("\n\nimport no_such_library", "line 1: .* could not be loaded: ModuleNotFoundError: .*no_such_library"),
        ("import sys\nsys.exit(3)", "line 2: .* could not be loaded: SystemExit"),
        ("def maker(): pass", "needs a function or class 'make' here. Did you mean 'maker'"),
        ("x = 1\ndef make(size): pass", "line 2: .* could not be made: TypeError: .*'size'"),
        ("def make(): pass", "line 1: .* must be a scikit-learn classifier or a sepsimart.Scorer, and not NoneType"),
        (LOGISTIC + "LogisticRegression", "line 4: .* not the class LogisticRegression itself"),
        (LOGISTIC + "LogisticRegression(C=-1)", "line 4: .* failed to fit: InvalidParameterError: The 'C' parameter"),
        (LOGISTIC + "LogisticRegression()", "line 4: .* failed to fit: ValueError. It cannot take a category"),
        (
            LOGISTIC + "make_pipeline(make_column_transformer(('passthrough', ['gcs'])), LogisticRegression())",
            "line 4: .* It cannot take missing values",
        ),
        (scorer_with("pass"), "line 2: .* abstract method.* risk_score"),
        (scorer_with(LACTATE, "def fit(self, stays): raise ValueError('too few')"), "line 4: .* ValueError: too few"),
        (scorer_with(LACTATE, "def fit(self, stays): raise OSError(str(stays.covariates))"), "line 4: .* OSError. SEP"),
        (scorer_with(LACTATE, "def fit(self, stays): {}[stays.covariates['ward'].max()]"), "line 4: .* KeyError. The"),
        (
            scorer_with(LACTATE.replace("lactate", "lactat")),
            "line 3: .* 'lactat'. The study's columns are gcs, lactate",
        ),
        (scorer_with(LACTATE.replace("['lactate']", "")), r"line 2: .* the shape \(\d+, 3\)"),
        (scorer_with(LACTATE + " / 0"), "line 2: .* an infinite score"),
        (scorer_with(LACTATE, "def explain(self, state, stays): return stays.markers"), "line 2: .* do not add up"),
        (scorer_with(LACTATE, "def explain(self, state, stays): return [1]"), "line 2: .* must give a data frame"),
    ],
    ids=lambda value: value[-40:] if "\n" not in value else "",
)
def test_a_mistake_is_told_by_file_line_and_cause_without_a_value(tmp_path, code, said):
    with pytest.raises(sepsimart.InputError, match=said) as raised:
        own_tables(study_with(tmp_path, code))
    assert str(raised.value).startswith(str(tmp_path / "mine.py"))
    assert "secret ward" not in str(raised.value)
    assert "west" not in str(raised.value)
    assert raised.value.__context__ is None or raised.value.__suppress_context__


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"reference": "other.py:make"}, "scorers.mine: there is no file other.py"),
        ({"reference": "no.such.module:make"}, "scorers.mine: there is no module no.such.module"),
        ({"reference": "mine.py"}, 'write "file.py:function"'),
        *[({"name": name}, "Give mine.py:make another name") for name in ("bei", "XGBoost", "bei_shaped", "marker:x")],
    ],
)
def test_a_bad_reference_is_refused_when_the_study_is_read(tmp_path, keys, said):
    with pytest.raises(sepsimart.InputError, match=said):
        study_with(tmp_path, "", **keys)


@pytest.mark.parametrize(
    ("lines", "state", "note"),
    [
        ([], {}, None),
        (
            ["def risk_score(self, state, stays): return stays.stays.stay_id.map({})"],
            None,
            "it scores none",
        ),
        (["def fit(self, stays): return 1"], None, "it cannot turn into plain data"),
        (["def to_data(self, state): return {1}"], None, "its to_data gives more than"),
    ],
)
def test_only_plain_data_is_kept_for_freezing(tmp_path, lines, state, note):
    row = own_tables(study_with(tmp_path, scorer_with(LACTATE, *lines)))["scorer_states"].iloc[0]
    assert (row["state"] and json.loads(row["state"])["data"]) == state
    assert row["note"].startswith(note) if note else row["note"] is None


@pytest.mark.parametrize("reference", ["mine.py:make", "mine:make"])
def test_an_edit_of_the_file_or_of_what_it_imports_counts_and_takes_effect(tmp_path, reference):
    (tmp_path / "helpers").mkdir()
    code, digests, scores = "from helpers.sizes import SIZE\n" + scorer_with(LACTATE + " * SIZE"), set(), []
    for size, edit in ((1, ""), (2, ""), (2, "# edited")):
        (tmp_path / "helpers" / "sizes.py").write_text(f"SIZE = {size}")
        study = study_with(tmp_path, code + edit, reference)
        digests.add(study_digest(study))
        scores.append(own_tables(study)["scorer_scores"]["risk_score"].sum() / STAYS["lactate"].sum())
    assert (len(digests), scores) == (3, pytest.approx([1, 2, 2]))
    assert str(tmp_path) not in sys.path
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize(("name", "counts"), [("points.csv", True), ("fits/tree.pkl", True), ("fit.log", False)])
def test_an_edit_of_a_data_file_that_the_code_names_counts(tmp_path, name, counts):
    (tmp_path / "fits").mkdir()
    code, digests = f"FILES = 'points.csv', HERE / 'fits' / 'tree.pkl', 'fit.log', '{'long' * 99}\\0.csv'", set()
    for content in (b"1", b"\x80"):
        (tmp_path / name).write_bytes(content)
        digests.add(study_digest(study_with(tmp_path, code)))
    assert len(digests) == 1 + counts


def test_reading_a_study_runs_no_code(tmp_path):
    (tmp_path / "package").mkdir()
    for name in ("__init__.py", "module.py"):
        (tmp_path / "package" / name).write_text("raise SystemExit")
    for reference in ("mine.py:make", "package.module:make", "sklearn.svm:SVC"):
        assert study_digest(study_with(tmp_path, "raise SystemExit", reference))
