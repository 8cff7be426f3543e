"""A user's own use of dbt and a run of ours leave each other alone."""

import gc
import os
import shutil
from functools import partial

import pytest

import sepsimart
from sepsimart.python_assets.inputs.landing import digest
from sepsimart.python_assets.warehouse.tables import PACKAGE
from tests.support.studies import staged

THEIR_SETTINGS = {
    "DBT_EMPTY": "true",
    "DBT_EXCLUDE_RESOURCE_TYPES": "seed test",
    "DBT_INDIRECT_SELECTION": "empty",
    "DBT_ENGINE_STATE": "/nowhere",
    "DBT_DEFER": "true",
    "DO_NOT_TRACK": "0",
}


def test_what_dbt_and_editors_leave_is_not_our_code(tmp_path, monkeypatch):
    project = shutil.copytree(PACKAGE / "dbt_project", tmp_path / "dbt_project")
    monkeypatch.setattr(digest, "files", lambda package: tmp_path)
    before = digest.code_digest.__wrapped__()
    for left in ("target/compiled/stays.yml/grain.sql", "logs/query_log.sql", "dbt_packages/a/a.sql", ".user.yml"):
        (project / left).parent.mkdir(parents=True, exist_ok=True)
        (project / left).write_text("select 1")
    (project / "macros" / ".#text.sql").symlink_to("nowhere")
    assert digest.code_digest.__wrapped__() == before
    (project / "macros" / "new.sql").write_text("select 1")
    assert digest.code_digest.__wrapped__() != before


@pytest.fixture
def their_environment(monkeypatch):
    for name, value in THEIR_SETTINGS.items():
        monkeypatch.setenv(name, value)
    for name in ("DAGSTER_DISABLE_TELEMETRY", "GX_ANALYTICS_ENABLED"):
        monkeypatch.delenv(name, raising=False)
    return lambda: {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("DBT_", "DO_NOT", "SEPSIMART_", "GX_", "DAGSTER_"))
    }


def test_their_variables_do_not_reach_our_models(their_environment, quick_study):
    before = their_environment()
    with staged(quick_study()) as build:
        assert build.count("stays") == 80
    assert their_environment() == before


@pytest.mark.slow
def test_a_whole_run_ignores_their_variables_and_leaves_none(their_environment, quick_study, tmp_path, request):
    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(100_000, 15, 15)  # the tests otherwise run with the very threshold that a run sets
    before = their_environment(), gc.get_threshold()
    assert len(sepsimart.run(quick_study(), tmp_path / "out").sql("from index_scores")) == 80
    assert (their_environment(), gc.get_threshold()) == before
