"""The nightly set-up: a model scores the growing cohort that it was fitted on, in the same folder."""

import json
import shutil
import stat
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sklearn.metrics import roc_auc_score

from sepsimart import Warehouse
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.orchestration.releases.training_records import find_record
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.file import read_model
from sepsimart.python_assets.scorers.frozen.recalibration import RANKING_FAILS
from sepsimart.python_assets.scorers.frozen.recognition import TrainingRecord
from sepsimart.python_assets.study_file import load_study
from tests.dashboard.releases import opened, page, titled, words
from tests.frozen.hospital import MARKERS, OUTCOME, VARIABLES, stays
from tests.support.commands import sepsimart
from tests.support.studies import staged, write_study

pytestmark = pytest.mark.xdist_group("nightly")
N_FIRST = 400


def cohort():
    """Of 800 stays the second half is new. Its patients are lost early, and its last 60 stays have no lactate."""
    table = stays(800, seed=5).assign(person=range(800), admitted=np.datetime64("2023-01-01") + np.arange(800) // 2)
    lost = np.random.default_rng(0).integers(2, 40, 800)
    is_lost = (table.index >= N_FIRST) & (table.index < 700) & (lost < table["days"])
    table.loc[is_lost, "died"], table.loc[is_lost, "days"] = 0, lost[is_lost]
    table.loc[N_FIRST : N_FIRST + 4, "person"] = [20, 21, 23, 24, 24]
    table.loc[740:, "lactate"] = np.nan
    table.loc[8:, "ferritin"] = np.nan
    return table.assign(own=np.round(1 / (1 + np.exp(6 - table["news"])), 3), urea=table["urea"] + table.index / 1e4)


def write(folder, table, **keys):
    readings = table[["id"]].assign(code="Lac", value=table["lactate"], hours=1).dropna()
    study = VARIABLES | {
        "markers": MARKERS | {"lactate": {"codes": ["Lac"], "unit": "mmol/L"}},
        "comparators": {"own": {"column": "own", "direction": "high_is_bad"}},
        "measurements": {"code": "code", "value": "value", "hours": "hours"},
        "stays": {"patient": "person"},
        "outcome": OUTCOME | {"without_event": "censored"},
        "validation": {"bootstrap": 20},
    }
    return write_study(folder, table, readings, **study | keys)


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """A fit, with ten outcomes still unknown; then the grown cohort, with a late lactate and a corrected outcome."""
    folder, table = tmp_path_factory.mktemp("nightly"), cohort()
    out, first = folder / "out", table[:N_FIRST].astype({"died": "Int64"})
    first.loc[390:, "died"] = None
    finished = sepsimart("run", write(folder, first), "--out", out)
    assert finished.status == 0, finished.err
    fitted = Warehouse(shutil.copytree(out, folder / "fitted"))
    assert sepsimart("freeze", folder / "model.json", "--out", out).status == 0
    table.loc[10:14, "lactate"], table.loc[15, ["died", "days"]] = 12.5, [1 - table["died"][15], 28]
    study = write(folder, table, model="model.json", stays={"patient": "person", "time_zero": "admitted"})
    finished = sepsimart("run", study, "--out", out)
    assert finished.status == 0, finished.err
    training = set(fitted.sql("from splits")["stay_id"])
    new = table[390:].drop(range(N_FIRST, N_FIRST + 5))
    said = " ".join(finished.out.split())
    return SimpleNamespace(folder=folder, fitted=fitted, now=Warehouse(out), training=training, new=new, said=said)


def test_the_training_stays_are_in_sample_for_every_scorer(nights):
    scores = nights.now.sql("from scores")
    assert {"bei", "bei_shaped", "comparator:own", "comparator:n_readings"} <= set(scores["scorer"])
    assert (scores["in_sample"] == scores["stay_id"].isin(nights.training)).all()
    assert f"{len(nights.training)} training stays, marked in_sample; 5 new stays of training patients" in nights.said


def test_only_new_patients_are_evaluated(nights):
    expected = nights.now.sql("from stays join index_scores using (stay_id) where bei is not null")
    expected = expected[expected["stay_id"].isin(nights.new["id"])]
    known = expected.dropna(subset="outcome")
    assert set(nights.now.sql("from predictions where scorer = 'bei'")["stay_id"]) == set(known["stay_id"])
    auroc = nights.now.sql("from metrics where (scorer, metric) = ('bei', 'auroc')")["estimate"].item()
    assert auroc == pytest.approx(roc_auc_score(known["outcome"], -known["bei"], sample_weight=known["weight"]))
    for table in (
        "outcome_by_tier",
        "tipping_taxonomy",
        "period_metrics where (scorer, metric) = ('bei', 'auroc')",
        "recalibration where (scorer, method) = ('bei', 'intercept')",
    ):
        assert nights.now.sql(f"from {table}")["n_stays"].sum() == len(known), table
    followed = expected["outcome_status"].isin(["event", "no_event", "censored"]).sum()
    assert nights.now.sql("from survival_strata where variable = 'energy_tier'")["n_stays"].sum() == followed


def test_new_stays_are_weighted_for_their_own_censoring(nights):
    found = nights.now.sql("from stays where outcome_status in ('event', 'no_event', 'censored')")
    assert set(found.loc[found["stay_id"].isin(nights.training), "weight"]) == {1}
    new = found[found["stay_id"].isin(nights.new["id"])]
    risk = 1 - KaplanMeierFitter().fit(new["follow_up_days"], new["survival_event"]).predict(28)
    assert (new["outcome"] * new["weight"]).sum() / new["weight"].sum() == pytest.approx(risk)


def test_a_probability_is_still_evaluated_as_given(nights):
    assert read_model(nights.folder / "model.json").comparators["own"].probability
    given = nights.now.sql(
        "from scores join comparator_values using (stay_id) where scorer = 'comparator:' || comparator"
    )
    given = given[given["comparator"] == "own"]
    assert (len(given), given["probability"].tolist()) == (800, given["value"].tolist())


def test_a_feed_that_stopped_last_month_drifts(nights):
    lactate = nights.now.sql("from drift where (name, statistic) = ('lactate', 'missing_rate_change')")
    lactate = lactate.set_index("scope")
    assert lactate.loc["latest", ["drifted", "n_stays"]].tolist() == [True, 64]
    assert lactate.loc["all", "n_stays"] == 400
    assert "Drifted in the latest stays: lactate (missing 94%" in nights.said
    assert set(nights.now.sql("from drift where kind = 'covariate'")["name"]) == {"age", "sex"}


def test_the_dashboard_shows_both_scopes_and_calls_no_failed_ranking_fine(home):
    with duckdb.connect(home / "out" / "warehouse.duckdb") as warehouse:
        warehouse.execute("update recalibration set is_recommended = null, note = ?", [RANKING_FAILS])
    with opened(home / "out") as release:
        blocks = page(release, "Data and drift")
    assert "The latest stays: how often each is missing" in words(blocks)
    assert "All new stays: how often each is missing" in words(blocks)
    assert set(titled(blocks, "Whether the probabilities hold here").rows["Proposal"]) == {RANKING_FAILS}


def numbers(data, key=None):
    """Each number in JSON data, with the key that it is under."""
    if isinstance(data, dict | list):
        for name, value in data.items() if isinstance(data, dict) else ((key, value) for value in data):
            yield from numbers(value, name)
    elif isinstance(data, int | float) and not isinstance(data, bool):
        yield key, data


def test_the_model_file_holds_no_patients_value_or_small_count(nights):
    text = (nights.folder / "model.json").read_text()
    held = pd.DataFrame(numbers(json.loads(text)["model"]), columns=["key", "value"])
    assert "synthetic-" not in text
    cuts = held.loc[held["key"].isin(["threshold", "bei_up_to", "value_up_to", "median"]), "value"].to_numpy()
    for query in ("select bei from index_scores", "select risk_score from scores where scorer like 'bei%'"):
        own = np.unique(nights.fitted.sql(query).dropna())
        assert np.abs(np.r_[own, (own[1:] + own[:-1]) / 2][:, None] - cuts).min() > 1e-9
    counts = held.loc[held["key"].isin(["n_stays", "n_observed", "n_missing", "n_patients"]), "value"]
    assert not counts.between(1, 9).any()
    model = read_model(nights.folder / "model.json")
    [rare] = (row for row in model.entry("bei", "entropy_index").state["marker_weights"] if row["marker"] == "ferritin")
    assert (rare["n_observed"], rare["spearman_rho"], rare["mean_energy"]) == (None, None, 0.5)
    ferritin = model.entry("marker:ferritin", "fixed").description
    assert (ferritin.slope, ferritin.threshold) == (None, None)
    tiers = "select stay_id, energy_tier from index_scores where stay_id between 'synthetic-0016' and 'synthetic-0399'"
    assert nights.now.sql(f"{tiers} order by 1").equals(nights.fitted.sql(f"{tiers} order by 1"))


def test_the_private_file_is_closed_to_others_and_names_nobody(nights):
    file = nights.folder / "model.private.parquet"
    assert not file.stat().st_mode & stat.S_IRWXO
    assert "synthetic-" not in pd.read_parquet(file).to_csv()


@pytest.fixture
def home(nights, tmp_path):
    """A copy of the study's files and folder."""
    return shutil.copytree(nights.folder, tmp_path / "home")


def record_in(folder, out="out"):
    study = load_study(folder / "study.yml")
    with open_draft(study, folder / out) as build:
        record, found_in = find_record(build, study.frozen.origin)
    return record and (record.stays["role"].value_counts().to_dict(), found_in)


def prune(home):
    for file in (home / "out" / "releases").glob("*.duckdb"):
        file.unlink()


@pytest.mark.parametrize("format_version", [1, 2])
def test_without_the_private_file_the_folder_remembers(home, format_version):
    roles, _ = record_in(home)
    with duckdb.connect(min((home / "out" / "releases").glob("*.duckdb"))) as fitted:
        fitted.execute("update release set format_version = ?", [format_version])
    (home / "model.private.parquet").unlink()
    assert record_in(home, "another hospital") is None
    assert record_in(home) == (roles, "study_folder")
    prune(home)
    assert record_in(home) == (roles, "study_folder")


def test_where_every_record_is_lost_no_old_stay_is_trusted(home):
    (home / "model.private.parquet").unlink()
    prune(home)
    assert record_in(home) == ({"possibly_training": 800}, "study_folder")


def test_a_private_file_that_is_damaged_or_of_another_model_is_refused(home):
    file = home / "model.private.parquet"
    TrainingRecord("another", TrainingRecord.read(file).stays).write(file)
    with pytest.raises(InputError, match="training stays of model another"):
        record_in(home)
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        record_in(home)


def test_a_release_of_format_1_is_not_frozen(home):
    with duckdb.connect(home / "fitted" / "warehouse.duckdb") as warehouse:
        warehouse.execute("update release set format_version = 1")
    refused = sepsimart("freeze", home / "old.json", "--out", home / "fitted")
    assert (refused.status, "Run the study again" in refused.err, list(home.glob("old*"))) == (2, True, [])


def test_a_measurements_file_that_is_cut_short_blocks_until_allowed(home):
    table = cohort()[:N_FIRST].assign(sex=None)
    table.loc[240:, "lactate"] = np.nan
    with staged(write(home, table), home / "fitted") as build:
        verdict = INPUT_GATE.run(build)
        failed = verdict.rows[~verdict.rows["passed"]].fillna({"subject": ""})
        assert failed[["name", "subject"]].to_numpy().tolist() == [
            ["readings_have_not_shrunk", ""],
            ["coverage_has_not_shrunk", "lactate"],
            ["coverage_has_not_shrunk", "sex"],
        ]
        assert "sex by 100%, lactate by 39%" in str(verdict.error)
        build.connection.execute("update int_analysis_sets set in_scored = in_scored and position < 240")
        assert "fewer stays can be scored" in INPUT_GATE.run(build).problems["scored_stays_have_not_shrunk"]
        build.connection.execute("update last_release set may_shrink = true")
        assert INPUT_GATE.run(build).error is None


@pytest.mark.slow
@pytest.mark.parametrize("ids", ["id", None])
def test_without_time_zero_the_latest_stays_are_those_that_came_last(tmp_path, ids):
    """First in a study that refits, and then with its model and without the private file."""
    table, out = stays(760, seed=6), tmp_path / "out"
    table.loc[600:679, "lactate"], table.loc[680:, "urea"] = np.nan, np.nan
    keys = {"markers": MARKERS, "stays": {"id": ids}, "validation": {"bootstrap": 20}}
    drifted = "select distinct name, n_stays from drift where drifted and scope = 'latest' and kind = 'marker'"
    for n_stays in (600, 680):
        finished = sepsimart("run", write_study(tmp_path, table[:n_stays][::-1], **keys), "--out", out)
    assert "The latest stays differ from the earlier ones: lactate (missing 100%" in finished.out
    assert Warehouse(out).sql(drifted).to_numpy().tolist() == [["lactate", 80]]
    sepsimart("freeze", tmp_path / "model.json", "--out", out)
    (tmp_path / "model.private.parquet").unlink()
    n_training = len(Warehouse(out).sql("from splits"))
    assert sepsimart("run", write_study(tmp_path, table[::-1], model="model.json", **keys), "--out", out).status == 0
    assert Warehouse(out).sql(drifted).to_numpy().tolist() == [["urea", 80]]
    in_sample = Warehouse(out).sql("from scores where scorer = 'bei' and in_sample")["stay_id"]
    assert len(in_sample) == n_training
    assert (in_sample < "synthetic-0680").all() if ids else (in_sample.astype(int) > 80).all()
