"""Whole runs with a frozen model."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit

from sepsimart import Warehouse
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.orchestration.cli.terminal.summary import print_summary
from sepsimart.python_assets.scorers.frozen.file import read_model
from tests.dashboard.releases import altered
from tests.frozen.hospital import FORMAT_1, FORMAT_2, OUTCOME, frozen_study, stays
from tests.learners.test_models_study import write_small_demo
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.commands import sepsimart
from tests.support.gates import run_check
from tests.support.studies import reopened

SCORES = "select scorer, stay_id, risk_score, probability from scores order by all"


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-9)


def test_the_training_cohort_gets_its_scores_again(run_once, tmp_path):
    fitted, out = run_once("admission-demo", write_small_demo), tmp_path / "out"
    study = shutil.copytree(fitted.parent / "input", tmp_path / "input") / "study.yml"
    study.write_text(study.read_text() + "model: model.json\n")
    assert sepsimart("freeze", study.with_name("model.json"), "--out", fitted).status == 0
    assert "training stays, marked in_sample" in " ".join(sepsimart("run", study, "--out", out).out.split())

    before, after = Warehouse(fitted), Warehouse(out)
    assert {"bei", "bei_equal", "bei_shaped", "logistic", "ebm", "xgboost", "lightgbm"} < set(after.sql(SCORES).scorer)
    for query in ("from index_scores", "from explanations", "select * exclude threshold from scorers", "from markers"):
        assert_same(after.sql(f"{query} order by all"), before.sql(f"{query} order by all"))
    assert_same(after.sql("from scores order by all"), before.sql("from scores order by all"))
    # With no new stay, the external validation is the old holdout's.
    for query in (
        "select scorer, stay_id, risk_score, alert from predictions",
        "select * exclude validation from index_validation",
        "select scorer, metric, estimate, n_stays from metrics",
    ):
        kept = "scorer in (select scorer from scores)" if "scorer" in query else "true"
        external, held_out = (
            f"{query} where validation = '{v}' and {kept} order by all" for v in ("external", "holdout")
        )
        assert_same(after.sql(external), before.sql(held_out))
    assert_same(after.sql("select model_id from release"), before.sql("select model_id from release"))
    assert after.sql("from drift").empty
    assert after.sql("from folds").empty

    text = study.with_name("model.json").read_text()
    assert not any(stay_id in text for stay_id in before.sql("from stays")["stay_id"])
    assert "Nothing has changed" in sepsimart("run", study, "--out", out).out
    refused = sepsimart("freeze", tmp_path / "again.json", "--out", out)
    assert (refused.status, "fitted nothing" in refused.err) == (2, True)


def test_a_warehouse_of_format_2_freezes_to_the_same_model(run_once, tmp_path):
    fitted = run_once("admission-demo", write_small_demo)
    older = altered(fitted, tmp_path / "older", "drop table scorer_states", "update release set format_version = 2")
    for name, out in (("new.json", fitted), ("old.json", older)):
        assert sepsimart("freeze", tmp_path / name, "--out", out).status == 0
    assert read_model(tmp_path / "old.json") == read_model(tmp_path / "new.json")


@pytest.mark.parametrize("stored", [FORMAT_1, FORMAT_2], ids=lambda folder: folder.name)
def test_a_stored_model_still_gives_its_scores_without_any_outcome(tmp_path, stored):
    finished = sepsimart("run", stored / "study.yml", "--out", tmp_path)
    assert "too few stays to assess drift" in finished.out, finished.err
    assert_same(Warehouse(tmp_path).sql(SCORES), pd.read_csv(stored / "scores.csv"))
    assert Warehouse(tmp_path).sql("from metrics").empty


def write_second_hospital(folder):
    """Its own names, units and codes for sex; no ferritin; higher breathing rates; and fewer deaths."""
    table = stays(600, seed=3, event_rate=0.15).rename(columns={"news": "mews"})
    table = table.assign(BUN=table["urea"] * 2.801, rr=table["resp_rate"] + 4, sex=table["sex"].replace("M", "male"))
    table.loc[:2, "sex"] = "other"
    readings = table[["id"]].assign(code="Lac", value=table["lactate"] * 9.008, hours=2)
    return frozen_study(
        folder,
        table.drop(columns=["urea", "lactate", "ferritin", "resp_rate"]),
        readings,
        stays={"time_zero": "admitted"},
        measurements={"code": "code", "value": "value", "hours": "hours"},
        markers={name: {"column": name} for name in ("gcs", "sbp", "sodium")}
        | {"urea": {"column": "BUN", "unit": "mg/dL BUN"}, "resp_rate": {"column": "rr"}}
        | {"lactate": {"codes": ["Lac", "Lactate"], "unit": "mg/dL"}},
        comparators={"mews": {"column": "mews", "direction": "high_is_bad"}},
        covariates={"age": {"column": "age"}, "sex": {"column": "sex", "levels": {"M": "male", "other": []}}},
        subgroups=["sex"],
        analyses=["survival", "baselines", "kinetics"],
        kinetics={"window_hours": [24, 48]},
        labels={"urea": "Urea nitrogen", "mews": "Early warning score"},
        display_units={"urea": "mg/dL BUN", "ferritin": "ug/L"},
        validation={"bootstrap": 20},
    )


@pytest.fixture(scope="module")
def out(run_once):
    return run_once("second-hospital", write_second_hospital)


def test_a_second_hospital_gets_an_external_validation(out):
    warehouse = Warehouse(out)
    metrics = warehouse.sql("from metrics").set_index(["scorer", "metric"])
    assert set(metrics["validation"]) == {"external"}
    assert metrics.loc[("bei_shaped", "auroc"), "estimate"] > 0.7
    assert metrics.loc[("comparator:mews", "auroc"), "estimate"] > 0.6
    for unknown in (("comparator:mews", "brier"), ("marker:ferritin", "auroc")):
        assert (np.isnan(metrics.loc[unknown, "estimate"]), bool(metrics.loc[unknown, "note"])) == (True, True)
    for table in ("comparisons", "subgroup_metrics", "tipping_taxonomy", "survival_curves", "model_importance"):
        assert len(warehouse.sql(f"from {table}")), table
    for table in ("splits", "cox_terms", "marker_pairs", "lasso_path"):
        assert warehouse.sql(f"from {table}").empty, table


def test_a_lacking_marker_counts_against_coverage_and_drifts(out):
    warehouse = Warehouse(out)
    assert warehouse.sql("from index_scores")["coverage"].max() == pytest.approx(6 / 7)
    drifted = warehouse.sql(
        "select name, statistic from drift where drifted and kind <> 'score' and scope = 'all' order by 1"
    )
    assert drifted.to_numpy().tolist() == [["ferritin", "missing_rate_change"], ["resp_rate", "psi"]]


def test_a_category_is_read_by_its_levels(out):
    levels = Warehouse(out).sql("select level from covariate_values where covariate = 'sex' order by stay_id")["level"]
    assert levels.tolist() == ["other"] * 3 + stays(600, seed=3, event_rate=0.15)["sex"].str.lower().tolist()[3:]
    assert Warehouse(out).sql("from explanations where term = 'sex' and scorer = 'ebm'")["is_imputed"].sum() == 3


def test_the_proposed_recalibration_meets_the_observed_rate(out):
    rows = Warehouse(out).sql(
        "from recalibration join scores using (scorer) join stays using (stay_id) where intercept is not null"
    )
    rows["proposed"] = expit(rows["intercept"] + rows["slope"] * rows["risk_score"])
    means = rows.groupby(["scorer", "method"])[["proposed", "outcome", "probability"]].mean()
    assert len(means) == 2 * 9
    assert np.allclose(means["proposed"], means["outcome"])
    assert (means["probability"] > means["outcome"] + 0.03).all()


def test_the_quarters_add_up_to_the_year(out):
    quarters = Warehouse(out).sql("from period_metrics where scorer = 'logistic' and metric = 'auroc' order by all")
    assert quarters["period_start"].dt.month.tolist() == [1, 4, 7, 10]
    assert quarters["n_stays"].sum() == 600
    assert quarters["estimate"].min() > 0.6


def test_the_summary_tells_what_differs(out, capsys):
    print_summary(out)
    summary = " ".join(capsys.readouterr().out.split())
    for told in (
        "Not run, since they fit models: baselines.",
        "Input ferritin: not mapped.",
        "Input sex: imputed where its level is none of the model's",
        "resp_rate (PSI",
        "Recalibration is proposed for bei (",
    ):
        assert told in summary


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("weights_sum_to_one", "update marker_weights set weight = weight * 2"),
        ("sql_index_equals_numpy", "update index_scores set bei = bei / 2"),
        ("scorers_account_for_their_stays", "update scorer_accounting set n_scored = n_scored - 1"),
        ("tiers_add_up", "delete from outcome_by_tier"),
    ],
)
def test_the_result_gate_still_blocks(out, tmp_path, check, damage):
    with reopened(out.parent / "input" / "study.yml", out, tmp_path) as build:
        build.connection.execute(damage)
        assert run_check(RESULT_GATE, check, build).error


@pytest.mark.slow
def test_a_single_stay_whose_outcome_is_not_known_yet(tmp_path):
    stay = pd.read_csv(FORMAT_1 / "synthetic_stays.csv")[:1].assign(died=0, days=3, admitted="2024-05-01")
    study = frozen_study(tmp_path, stay, outcome=OUTCOME, stays={"time_zero": "admitted"}, subgroups=["age"])
    finished = sepsimart("run", study, "--out", tmp_path / "out")
    assert finished.status == 0, finished.err
    warehouse, pinned = Warehouse(tmp_path / "out"), pd.read_csv(FORMAT_1 / "scores.csv")
    assert_same(warehouse.sql(SCORES), pinned[pinned["stay_id"] == stay["id"][0]].reset_index(drop=True))
    metrics = warehouse.sql("from metrics")
    assert (metrics["estimate"].count(), set(metrics["note"])) == (0, {"no scored stay has a known outcome"})


@pytest.mark.slow
@needs_real_cohorts
def test_physionet_set_a_carries_over_to_set_b(tmp_path):
    study = yaml.safe_load((SHARED / "studies" / "physionet2012.yml").read_text())
    for source in ("stays", "measurements"):
        study[source]["path"] = str(SHARED / "studies" / study[source]["path"])
    for part, model in (("a", None), ("b", "a.json")):
        study["stays"]["keep"] = {"set": [part]}
        (tmp_path / "study.yml").write_text(yaml.safe_dump(study | {"model": model, "validation": {"bootstrap": 100}}))
        assert sepsimart("run", tmp_path / "study.yml", "--out", tmp_path / part).status == 0
        if not model:
            assert sepsimart("freeze", tmp_path / "a.json", "--out", tmp_path / part).status == 0
    warehouse = Warehouse(tmp_path / "b")
    auroc = warehouse.sql("from metrics where (scorer, validation, metric) = ('bei_shaped', 'external', 'auroc')")
    assert auroc["estimate"].item() >= 0.735
    assert warehouse.sql("from drift where drifted").empty
    assert warehouse.sql("from recognised_stays").empty
