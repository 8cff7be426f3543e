"""The shape of the Dagster graph, and the rule on imports."""

import re

import dagster as dg
import pytest

import sepsimart
from sepsimart.orchestration.definitions import dbt_runner
from sepsimart.orchestration.definitions.schedules import QUIET_SECONDS, watch_inputs
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.warehouse.tables import PACKAGE, declared_tables
from tests.support.studies import plain_stays, write_study

pytestmark = pytest.mark.xdist_group("graph")


@pytest.fixture(scope="module")
def definitions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    return sepsimart.dagster_definitions(write_study(folder, plain_stays(), schedule="30 2 * * *"), folder / "out")


def upstream(definitions, table):
    keys = dg.AssetSelection.assets(["test", table]).upstream().resolve(definitions.resolve_asset_graph())
    return {key.path[-1] for key in keys}


def test_every_table_is_an_asset_that_the_release_waits_for(definitions):
    assert upstream(definitions, "release") >= declared_tables().keys() - {"quality_checks", "unit_spellings"}


def test_the_gates_block_what_follows(definitions):
    graph = definitions.resolve_asset_graph()
    gates = [key for key in graph.asset_check_keys if key.asset_key.path[-1] in ("input_checks", "result_checks")]
    assert len(gates) > 15
    assert [key.name for key in gates if not graph.get_check_spec(key).blocking] == ["listed_values_occur"]
    for fitted in ("folds", "marker_weights", "metrics"):
        assert "input_checks" in upstream(definitions, fitted)
    assert "result_checks" in upstream(definitions, "release")


def test_part_of_the_graph_cannot_be_published(definitions):
    job = definitions.resolve_job_def("refresh_test")
    last = [dg.AssetKey(["test", table]) for table in ("release", "quality_checks")]
    result = job.execute_in_process(asset_selection=last, raise_on_error=False)
    assert "materialise all" in result.get_step_failure_events()[0].step_failure_data.error.message


def test_two_studies_share_a_deployment(definitions, tmp_path):
    other = sepsimart.dagster_definitions(write_study(tmp_path, plain_stays(), name="ward 2"), tmp_path / "out")
    merged = dg.Definitions.merge(definitions, other)
    assert merged.resolve_job_def("refresh_ward_2").name == "refresh_ward_2"
    assert merged.resolve_schedule_def("test_schedule").cron_schedule == "30 2 * * *"


def test_a_bad_schedule(tmp_path):
    with pytest.raises(InputError, match="no valid cron expression"):
        sepsimart.dagster_definitions(write_study(tmp_path, plain_stays(), schedule="99 2 * * *"))


def test_the_sensor_waits_until_the_files_stop_changing(tmp_path):
    study, cursor, requested = write_study(tmp_path, plain_stays()), None, []
    for tick in range(9):
        if tick in (1, 2):
            plain_stays(80 + tick).to_csv(tmp_path / "stays.csv")
        result = watch_inputs(study, cursor, now=tick * QUIET_SECONDS / 2)
        cursor = result.cursor or cursor
        requested += [tick] * len(result.run_requests or ())
    assert requested == [4]


def test_imports_point_one_way():
    for folder in ("python_assets", "expectations"):
        for file in (PACKAGE / folder).rglob("*.py"):
            assert not re.search(
                r"(from|import) (dagster|dbt|sepsimart\.(orchestration|dashboard))", file.read_text()
            ), file


def test_the_cached_parse_of_an_earlier_version_is_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(dbt_runner, "user_cache_path", lambda name: tmp_path)
    for version in ("earlier", "later"):
        monkeypatch.setattr(dbt_runner, "_project_digest", lambda version=version: version)
        (dbt_runner._cache_folder() / "parse").touch()
    assert [file.parent.name for file in tmp_path.rglob("parse")] == ["later"]
