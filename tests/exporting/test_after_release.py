"""The study file's `export`, from the command line and from Dagster."""

import shutil

import pandas as pd
import pytest

import sepsimart as library
from sepsimart.python_assets.study_file import load_study
from tests.support.commands import sepsimart
from tests.support.studies import plain_stays, write_study


@pytest.mark.slow
def test_a_failed_export_keeps_the_release_and_is_owed_until_it_succeeds(tmp_path):
    exports = [{"to": "blocked-place"}, {"to": "public", "format": "csv", "shareable": True}]
    study, out = write_study(tmp_path, plain_stays(), validation={"bootstrap": 20}, export=exports), tmp_path / "out"
    blocked = tmp_path / "blocked-place"
    blocked.write_text("in the way")

    failed = sepsimart("run", study, "--out", out)
    assert failed.status == 5
    assert "The release is published" in failed.err
    assert f"export 1: {blocked}" in failed.err
    release = library.Warehouse(out).sql("from release").iloc[0]
    assert "blocked-place" not in release["settings"]
    assert pd.read_csv(tmp_path / "public" / "release.csv")["release_id"][0] == release["release_id"]
    written = (tmp_path / "public" / "release.csv").stat().st_ino

    assert sepsimart("run", study, "--out", out).status == 5
    job = library.dagster_definitions(study, out).resolve_job_def("refresh_test")
    [failure] = job.execute_in_process(raise_on_error=False).get_step_failure_events()
    assert "1 of 2 exports failed" in failure.step_failure_data.error.message

    blocked.unlink()
    assert job.execute_in_process().success
    assert len(pd.read_parquet(blocked / "stays.parquet")) == 80
    shutil.rmtree(blocked)
    mended = sepsimart("run", study, "--out", out)
    assert mended.status == 0
    assert "Nothing has changed" in mended.out
    assert pd.read_parquet(blocked / "release.parquet")["release_id"][0] == release["release_id"]
    assert (tmp_path / "public" / "release.csv").stat().st_ino == written


@pytest.mark.parametrize(
    ("exports", "message"),
    [
        ([{"to": "a"}, {"to": "a/", "shareable": True}], "the same destination"),
        ([{"to": "a", "sharable": True}], "Did you mean 'shareable'"),
        ([{"to": "postgresql://me:hunter2@a.invalid/db", "schema": "s"}], "PGPASSWORD"),
    ],
)
def test_a_bad_export_is_refused_before_the_run(tmp_path, exports, message):
    with pytest.raises(library.InputError, match=message) as raised:
        load_study(write_study(tmp_path, plain_stays(), export=exports))
    assert "hunter2" not in str(raised.value)
