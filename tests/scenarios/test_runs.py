"""Each scenario equals the study that it stands for, from one reading of the input."""

import shutil

import dagster as dg
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

import sepsimart
from sepsimart import Warehouse
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.analyses.scenarios.pairing import OTHER_OUTCOME
from sepsimart.python_assets.inputs.reading import text_copy
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from sepsimart.python_assets.study_file import load_study
from tests.dashboard.releases import as_reported, drawn, opened, page, shareable_form, titled, words
from tests.support import commands
from tests.support.postgres import postgres  # noqa: F401
from tests.support.studies import OUTCOME, PLAIN_MARKERS, plain_stays, write_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("scenarios")]
READINGS = {"hours": "hours", "window_hours": [0, 12]}
MARKERS = PLAIN_MARKERS | {"lactate": {"codes": ["lactate"], "unit": "mmol/L"}}
STUDY = {
    "outcome": OUTCOME | {"days": "days", "horizon_days": 90},
    "measurements": READINGS,
    "markers": MARKERS,
    "covariates": {"age": {"column": "age"}},
    "analyses": ["index"],
    "validation": {"bootstrap": 20},
}
OLDER = [{"name": "Older", "variable": "age", "at_least": 45}]
MAP = {"map": {"codes": ["map"]}}
# Each scenario, and the keys of the study that it stands for, written out.
CASES = {
    "28 days": (
        {"outcome": {"horizon_days": 28}, "measurements": {"window_hours": [0, 48]}, "cohort": OLDER},
        {
            "outcome": STUDY["outcome"] | {"horizon_days": 28},
            "measurements": READINGS | {"window_hours": [0, 48]},
            "cohort": OLDER,
        },
    ),
    "shock": (
        {"outcome": {"column": "shock", "days": None, "horizon_days": None}, "markers": {"sodium": None} | MAP},
        {"outcome": OUTCOME | {"column": "shock"}, "markers": {key: MARKERS[key] for key in ("lactate", "gcs")} | MAP},
    ),
}
SCENARIOS = {name: part for name, (part, _) in CASES.items()} | {
    "other folds": {"validation": {"seed": 7}},
    "very old": {"cohort": [{"name": "Very old", "variable": "age", "at_least": 88}]},
}


def write(folder, **keys):
    stays, rng = plain_stays(240), np.random.default_rng(1)
    days = np.where(stays["died"], rng.integers(1, 80, 240), rng.integers(60, 400, 240))
    stays = stays.assign(
        days=days, age=rng.integers(20, 90, 240), shock=(stays["gcs"] + rng.normal(0, 3, 240) < 12) * 1
    )
    stays["person"] = np.arange(240) % 200
    readings = stays.loc[stays.index.repeat(3), ["id", "lactate"]].assign(hours=[2, 10, 30] * 240)
    readings = readings.assign(lactate=(readings["lactate"] * rng.uniform(0.5, 2, 720)).round(1))
    readings["map"] = rng.integers(50, 110, 720)
    return write_study(folder, stays, readings, stays={"patient": "person"}, **STUDY | keys)


@pytest.fixture(scope="module")
def out(run_once):
    return run_once("scenarios", lambda folder: write(folder, scenarios=SCENARIOS))


def metrics_of(scenario, warehouse):
    return warehouse.sql(f"select * exclude scenario from scenario_metrics where scenario = '{scenario}' order by all")


def assert_stands_for(scenario, warehouse, alone):
    found, expected = metrics_of(scenario, warehouse), alone.sql("from metrics order by all")
    assert expected["estimate"].count() > 20
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-9)
    assert not found.equals(metrics_of("main", warehouse))
    counts = warehouse.sql("from scenarios").set_index("scenario").loc[scenario, ["n_stays", "n_events"]]
    assert list(counts) == list(alone.sql("select count(*), sum(outcome) from stays").iloc[0])


@pytest.mark.parametrize("name", CASES)
def test_a_scenario_equals_the_study_that_it_stands_for(out, tmp_path, name):
    assert_stands_for(name, Warehouse(out), sepsimart.run(write(tmp_path, **CASES[name][1]), tmp_path / "out"))


def test_the_study_itself_is_a_row(out):
    pd.testing.assert_frame_equal(metrics_of("main", Warehouse(out)), Warehouse(out).sql("from metrics order by all"))


def test_a_blocked_scenario_is_published_as_such(out):
    blocked = Warehouse(out).sql("from scenarios where status = 'blocked'")
    assert list(blocked["scenario"]) == ["very old"]
    assert "10 of each are needed" in blocked["note"][0]
    assert Warehouse(out).sql("from scenario_metrics where scenario = 'very old'").empty
    failed = Warehouse(out).sql("select name, subject, blocking from quality_checks where not passed")
    assert failed.to_numpy().tolist() == [["scenarios_pass_their_gates", "very old", False]]


def test_only_the_same_outcome_is_tested_and_on_the_same_folds(out):
    tests = Warehouse(out).sql("from scenario_comparisons where scorer = 'bei_shaped'").set_index("scenario")
    assert list(tests["note"][["28 days", "shock"]]) == [OTHER_OUTCOME] * 2
    assert tests["p_value"].notna().sum() == 1
    assert tests.loc["other folds", "auroc_difference"] == 0
    drawn_afresh = Warehouse(out).sql("from scenario_metrics where scorer = 'bei_shaped' and metric = 'auroc'")
    assert drawn_afresh["estimate"].is_unique


def test_the_forest_plot_has_the_published_values(out):
    published = Warehouse(out).sql("from scenario_metrics where scorer = 'bei' and metric = 'auroc'")
    expected = published.set_index("scenario")["estimate"].reindex(["main", *sorted(SCENARIOS)])
    with opened(out) as whole:
        for release, decimals in ((whole, 12), (as_reported(shareable_form(out)), 3)):
            blocks = page(release, "Validation")
            rows = pd.DataFrame(drawn(titled(blocks, "Biological Energy Index by scenario").chart, "estimate"))
            assert list(rows["label"]) == ["Main analysis", *sorted(SCENARIOS)]
            np.testing.assert_allclose(rows["estimate"].astype(float), expected.round(decimals))
            assert ("of each are needed" in words(blocks)) == (release is whole)


def test_check_reads_each_file_once_and_names_the_blocked_scenario(tmp_path, monkeypatch):
    study = write(tmp_path, scenarios={"very old": SCENARIOS["shock"] | SCENARIOS["very old"]})
    read, text_of = [], text_copy._text_of_file
    monkeypatch.setattr(text_copy, "_text_of_file", lambda file, *rest: read.append(file.name) or text_of(file, *rest))
    finished = commands.sepsimart("check", study, "--out", tmp_path / "out")
    assert (finished.status, sorted(read)) == (0, ["measurements.csv", "stays.csv"])
    assert "the scenario 'very old' is blocked" in finished.out


def test_a_selection_in_dagster_gives_the_same_scenarios(out, tmp_path):
    study, out = out.parent / "input" / "study.yml", shutil.copytree(out, tmp_path / "out")
    before = Warehouse(out).sql("from scenario_metrics order by all")
    job = sepsimart.dagster_definitions(study, out).resolve_job_def("refresh_test")
    result = job.execute_in_process(asset_selection=[dg.AssetKey(["test", "scenario_metrics"])])
    computed = {event.asset_key.path[-1] for event in result.get_asset_materialization_events()}
    assert ("scenario_comparisons" in computed, "marker_weights" in computed) == (True, False)
    pd.testing.assert_frame_equal(Warehouse(out).sql("from scenario_metrics order by all"), before)


def test_with_a_frozen_model(out, tmp_path):
    assert commands.sepsimart("freeze", tmp_path / "model.json", "--out", out).status == 0
    (tmp_path / "model.private.parquet").unlink()  # as at another hospital
    with pytest.raises(sepsimart.InputError, match=r"(?s)scenario '28 days'.*horizon"):
        load_study(write(tmp_path, model="model.json", scenarios={"28 days": {"outcome": {"horizon_days": 28}}}))
    study = write(tmp_path, model="model.json", scenarios={"older": {"cohort": OLDER}})
    scored = sepsimart.run(study, tmp_path / "out")
    older = scored.sql(
        """
        from predictions join stays using (stay_id) join covariate_values using (stay_id)
        where scorer = 'bei' and outcome is not null and value >= 45
        """
    )
    weights = scored.sql("from scenario_stays where scenario = 'older'").set_index("stay_id")["weight"]
    expected = roc_auc_score(older["outcome"], older["risk_score"], sample_weight=weights[older["stay_id"]])
    found = metrics_of("older", scored).set_index(["scorer", "validation", "metric"]).loc["bei", "external", "auroc"]
    assert (found["estimate"], found["n_stays"]) == (pytest.approx(expected, abs=1e-9), len(older))


def test_with_records(run_once, tmp_path):
    """The demo is the scenario here, since it has been run anyway."""
    demo = Warehouse(run_once("records-demo", lambda folder: write_demo("records", folder)))
    file = write_demo("records", tmp_path)
    study = yaml.safe_load(file.read_text())
    scenario = {"records": {"definitions": None, "window_hours": None}, "outcome": study["outcome"], "analyses": None}
    study["records"] |= {"definitions": "mimic_code", "window_hours": [0, 12]}
    study |= {"outcome": study["outcome"] | {"horizon_days": 28}, "analyses": ["index"]}
    file.write_text(yaml.safe_dump(study | {"scenarios": {"demo": scenario}}))
    assert_stands_for("demo", sepsimart.run(file, tmp_path / "out"), demo)


def test_a_change_on_a_server_that_only_a_scenario_reads_is_noticed(postgres, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    stays = {"path": postgres.url, "table": "scenario_stays", "id": "id"}
    keys = {"markers": {"gcs": {"column": "gcs"}}, "scenarios": {"shock": {"outcome": {"column": "shock"}}}}
    study, digests = load_study(write_study(tmp_path, None, stays=stays, **keys)), []
    with postgres.connect() as server:
        server.execute("create table scenario_stays as select 1 as id, 15 as gcs, 0 as died, 0 as shock")
        for shock in (0, 0, 1):
            server.execute("update scenario_stays set shock = %s", [shock])
            with open_draft(study, tmp_path / "out") as draft:
                digests.append(draft.input_digest)
    assert digests[0] == digests[1] != digests[2]
