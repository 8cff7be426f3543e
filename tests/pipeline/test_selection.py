"""Materialising part of the graph: what is computed, and what is not."""

import shutil
import signal
from pathlib import Path

import dagster as dg
import pytest

import sepsimart
from sepsimart import Warehouse
from sepsimart.python_assets.analyses.index import steps as index_steps
from sepsimart.python_assets.analyses.scoring import steps as scoring_steps
from tests.support.warehouses import assert_same_tables


def materialise(study, out, *tables):
    job = sepsimart.dagster_definitions(study, out).resolve_job_def("refresh_test")
    return job.execute_in_process(asset_selection=[dg.AssetKey(["test", t]) for t in tables], raise_on_error=False)


def materialised(result):
    return [event.asset_key.path[-1] for event in result.get_asset_materialization_events()]


def attempts(out):
    return Warehouse(out).sql("select status from refresh_attempts order by attempt")["status"].tolist()


def test_one_evaluation_asset_refits_nothing_and_publishes_a_whole_release(published, tmp_path, caplog, monkeypatch):
    study, out = published
    whole = shutil.copytree(out, tmp_path / "whole")
    on_sigterm = signal.signal(signal.SIGTERM, print)
    sepsimart.run(study, whole, force=True)
    assert signal.signal(signal.SIGTERM, on_sigterm) is print, "a run leaves its caller's handler in place"
    monkeypatch.delattr(scoring_steps, "fitted_tables")
    result = materialise(study, out, "metrics")
    assert result.success
    computed = materialised(result)
    assert len(computed) == len(set(computed))
    assert {"metrics", "leaderboard", "chance_tests", "input_checks", "result_checks", "release"} <= set(computed)
    assert not {"folds", "marker_weights", "stays", "predictions", "scores", "baseline_table"} & set(computed)
    checks = {check.check_name: check.passed for check in result.get_asset_check_evaluations()}
    assert (checks["cohort_has_not_shrunk"], checks["weights_sum_to_one"]) == (True, True)
    assert checks["stays_grain"]
    assert "without gating" not in caplog.text
    assert (attempts(out), len(Warehouse(out).sql("from release_history"))) == (["published"], 2)
    assert_same_tables(whole, out)


def test_the_whole_job_does_nothing_if_nothing_has_changed(published):
    study, out = published
    result = sepsimart.dagster_definitions(study, out).resolve_job_def("refresh_test").execute_in_process()
    assert (materialised(result), attempts(out)) == ([], ["unchanged"])


@pytest.mark.slow
def test_the_gates_block_a_selection(published, monkeypatch):
    study, out = published
    by_quintile = index_steps.outcome_by_quintile
    monkeypatch.setattr(index_steps, "outcome_by_quintile", lambda *arguments: by_quintile(*arguments)[1:])
    result = materialise(study, out, "outcome_by_tier")
    assert [check.check_name for check in result.get_asset_check_evaluations() if not check.passed] == [
        "quintiles_add_up"
    ]
    assert "result gate blocked" in result.get_step_failure_events()[0].step_failure_data.error.message
    assert (attempts(out), len(Warehouse(out).sql("from release_history"))) == (["blocked"], 1)


def test_the_exports_alone_publish_nothing(published, quick_study, tmp_path):
    study, out = quick_study(export=[{"to": str(tmp_path / "files"), "format": "csv"}]), published[1]
    assert materialised(materialise(study, out, "exports")) == ["exports"]
    assert (tmp_path / "files" / "metrics.csv").exists()
    assert (attempts(out), len(Warehouse(out).sql("from release_history"))) == ([], 1)


def own_deployment(study, out):
    @dg.asset(ins={"metrics": dg.AssetIn(["test", "metrics"])})
    def n_metrics(metrics):
        return dg.MaterializeResult(metadata={"n": len(metrics)})

    ours = sepsimart.dagster_definitions(study, out)
    selection = dg.AssetSelection.assets(["test", "metrics"], ["test", "baseline_table"], n_metrics)
    theirs = dg.Definitions([n_metrics], jobs=[dg.define_asset_job("theirs", selection)])
    return dg.Definitions.merge(ours, theirs).resolve_job_def("theirs")


@pytest.mark.slow
def test_a_job_of_ones_own_in_several_processes_publishes_once(published, tmp_path):
    study, out = published
    job = dg.build_reconstructable_job(
        __name__, "own_deployment", (str(study), str(out)), None, str(Path(__file__).parents[2])
    )
    with dg.instance_for_test(temp_dir=str(tmp_path)) as instance, dg.execute_job(job, instance) as result:
        assert result.success
        assert {"metrics", "baseline_table"} <= set(materialised(result))
        assert "marker_weights" not in materialised(result)
        [counted] = result.asset_materializations_for_node("n_metrics")
    assert counted.metadata["n"].value == len(Warehouse(out).sql("from metrics"))
    assert attempts(out) == ["published"]
