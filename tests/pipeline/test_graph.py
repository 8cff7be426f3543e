"""The shape of the Dagster graph, and the rule on imports."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

import dagster as dg
import pytest

import sepsimart
from sepsimart.orchestration.definitions import dbt_runner
from sepsimart.orchestration.definitions.schedules import QUIET_SECONDS, watch_inputs
from sepsimart.orchestration.definitions.selection import downstream
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.tables import PACKAGE, declared_tables, published_tables
from tests.support.studies import plain_stays, write_study

pytestmark = pytest.mark.xdist_group("graph")


@pytest.fixture(scope="module")
def definitions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    return sepsimart.dagster_definitions(write_study(folder, plain_stays(), schedule="30 2 * * *"), folder / "out")


def upstream(definitions, table):
    keys = dg.AssetSelection.assets(["test", table]).upstream().resolve(definitions.resolve_asset_graph())
    return {key.path[-1] for key in keys}


def test_every_table_is_an_asset_that_the_release_waits_for(definitions, tmp_path):
    models = dbt_runner.dbt_project(load_study(write_study(tmp_path, plain_stays()))).tables
    sources = [table for table in declared_tables().values() if table.is_source and table.source != "records"]
    of_a_run = {*models, *(table.name for table in sources)}
    assert upstream(definitions, "release") >= of_a_run - {"quality_checks", "unit_spellings"}


def test_the_gates_block_what_follows(definitions):
    graph = definitions.resolve_asset_graph()
    gates = [key for key in graph.asset_check_keys if key.asset_key.path[-1] in ("input_checks", "result_checks")]
    assert len(gates) > 15
    assert [key.name for key in gates if not graph.get_check_spec(key).blocking] == ["listed_values_occur"]
    for fitted in ("folds", "marker_weights", "metrics"):
        assert "input_checks" in upstream(definitions, fitted)
    assert "result_checks" in upstream(definitions, "release")


def test_the_groups_flow_one_way(definitions):
    specs = {spec.key: spec for spec in definitions.resolve_all_asset_specs()}
    reads = defaultdict(set)
    for spec in specs.values():
        reads[spec.group_name] |= {specs[dep.asset_key].group_name for dep in spec.deps} - {spec.group_name}
    order = list(TopologicalSorter(reads).static_order())
    flow = "landed staging core cohort input_gate design scoring scores evaluation summaries result_gate release"
    assert [group for group in order if group in flow.split()] == flow.split()
    assert len([assets for assets in definitions.assets if "dbt_stage" in assets.op.name]) == 3, "dbt's invocations"


def test_every_asset_is_computed_here_and_described(definitions):
    graph = definitions.resolve_asset_graph()
    assert graph.get_all_asset_keys() == graph.materializable_asset_keys
    specs = {spec.key.path[-1]: spec for spec in definitions.resolve_all_asset_specs()}
    assert [table for table, spec in specs.items() if not spec.description] == []
    for table in published_tables():
        assert [c.name for c in specs[table.name].metadata["dagster/column_schema"].columns] == table.column_names


@pytest.mark.parametrize(
    ("selected", "computed", "taken"),
    [
        ("curve_points", {"metrics", "rankings", "leaderboard", "release_history"}, {"predictions", "folds"}),
        ("folds", {"marker_weights", "scores", "metrics", "outcome_by_tier"}, {"stays", "marker_values"}),
        ("raw_stays", {"stays", "folds", "metrics", "baseline_table"}, set()),
        ("kinetics", {"kinetics", "result_checks", "release"}, {"marker_weights", "stays", "metrics"}),
    ],
)
def test_what_a_selection_computes(definitions, tmp_path, selected, computed, taken):
    found = downstream(load_study(write_study(tmp_path, plain_stays())), definitions.assets, {selected})
    assert found & (computed | taken) == computed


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
        dbt_runner._cache_folder("files").touch()
    assert [file.parent.name for file in tmp_path.rglob("files")] == ["later"]
