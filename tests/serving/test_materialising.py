"""Materialising one asset in Dagster's real page."""

import shutil

import pytest

import sepsimart
from sepsimart import Warehouse
from tests.support.servers import client, started, wait_for
from tests.support.studies import plain_stays, write_study
from tests.support.warehouses import assert_same_tables

RUNS = "{ runsOrError { ... on Runs { results { jobName status assets { key { path } } } } } }"


def ended_run(server):
    """The run that the button started, once it has ended. The sensor starts one of its own, of the refresh job."""
    answer = client().post(server.url + "graphql", json={"query": RUNS}, params={"token": server.token})
    ended = (run for run in answer.json()["data"]["runsOrError"]["results"] if run["status"] in ("SUCCESS", "FAILURE"))
    return next((run for run in ended if run["jobName"] != "refresh_test"), None)


@pytest.mark.slow
def test_one_evaluation_asset_refits_nothing_and_publishes_a_whole_release(tmp_path, browser):
    study, out = write_study(tmp_path, plain_stays(), validation={"bootstrap": 20}), tmp_path / "out"
    sepsimart.run(study, out)
    whole = shutil.copytree(out, tmp_path / "whole")
    sepsimart.run(study, whole, force=True)
    with started("serve", study, "--out", out, log=tmp_path / "log") as server, browser.new_context() as context:
        tab = context.new_page()
        tab.set_default_timeout(240_000)
        tab.goto(f"{server.url}assets/test/metrics?token={server.token}")
        tab.get_by_role("button", name="Materialize").first.click()
        # Dagster has no record of the upstream tables, which the command line built, and asks first.
        with tab.expect_response(lambda answer: "LaunchPipelineExecution" in (answer.request.post_data or "")):
            tab.get_by_role("button", name="Confirm").click()
        tab.close()
        run = wait_for(lambda: ended_run(server))
    assert run["status"] == "SUCCESS"
    computed = {asset["key"]["path"][-1] for asset in run["assets"]}
    assert {"metrics", "leaderboard", "input_checks", "result_checks", "release"} <= computed
    assert not {"folds", "marker_weights", "predictions", "scores"} & computed
    assert len(Warehouse(out).sql("from release_history")) == 2
    assert_same_tables(whole, out)
