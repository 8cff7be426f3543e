"""Changes to the input that leave every named file's bytes alone must still start a refresh."""

from types import SimpleNamespace

import duckdb

from sepsimart.orchestration.definitions.graph import LANDING
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.digest import files_digest
from sepsimart.python_assets.study_file import load_study
from tests.support.postgres import postgres  # noqa: F401
from tests.support.studies import plain_stays, write_study


def study_reading(folder, **stays):
    study = load_study(write_study(folder, plain_stays()))
    return study.model_copy(update={"stays": study.stays.model_copy(update=stays)})


def test_a_renamed_folder_that_gives_the_id(tmp_path):
    study = study_reading(tmp_path, path="{id}/stay.csv")
    (tmp_path / "17").mkdir()
    (tmp_path / "17" / "stay.csv").write_text("lactate\n2.5\n")
    before = files_digest(study)
    (tmp_path / "17").rename(tmp_path / "71")
    assert files_digest(study) != before


def test_rows_that_are_only_in_a_databases_log(tmp_path):
    study, file = study_reading(tmp_path, path="ward.duckdb", table="stays"), tmp_path / "ward.duckdb"
    with duckdb.connect(file) as ward:
        ward.execute("create table stays as select 1 as id")
    before, content = files_digest(study), file.read_bytes()
    with duckdb.connect(file) as ward:
        ward.execute("pragma disable_checkpoint_on_shutdown; insert into stays values (2)")
    assert file.read_bytes() == content
    assert files_digest(study) != before


def test_rows_that_reach_a_server_while_spark_works(tmp_path, postgres, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    keys = {"stays": {"path": postgres.url, "table": "late", "id": "id"}, "markers": {"gcs": {"column": "gcs"}}}
    study = load_study(write_study(tmp_path, None, **keys))
    with (
        postgres.connect() as server,
        open_draft(study, tmp_path / "out") as build,
        open_draft(study, tmp_path / "cluster") as cluster,
    ):
        server.execute("create table late (id, died, gcs) as values (1, 0, 15)")
        # Like Spark, it lands the rows outside the working database.
        elsewhere = DuckDBLanding(cluster.database.connection, tmp_path, cluster.database.folder)
        monkeypatch.setattr(DuckDBLanding, "column_names", lambda self, source: [], raising=False)
        build.spark = SimpleNamespace(landing=lambda local: elsewhere)
        build.database.run(LANDING, draft=build)
        server.execute("insert into late values (2, 1, 9)")
        assert build.input_digest == cluster.input_digest
