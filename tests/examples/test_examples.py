"""The example studies, on the real cohorts as they are published."""

import json
import runpy
import shutil
import tarfile
from pathlib import Path

import jsonschema
import pytest
import yaml

from sepsimart.orchestration.cli import main
from sepsimart.python_assets.study_file import load_study
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.studies import staged

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDY_FILES = sorted(EXAMPLES.glob("*.yml"))


@pytest.fixture
def editor(capsys):
    assert main(["schema"]) == 0
    schema = json.loads(capsys.readouterr().out)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_every_example_loads_and_fits_the_schema(editor):
    assert len(STUDY_FILES) >= 7
    for file in STUDY_FILES:
        assert load_study(file).panel
        editor.validate(yaml.safe_load(file.read_text("utf-8")))


@pytest.mark.parametrize(
    ("old", "new", "is_valid"),
    [("[2, 3]", "2", True), ("last_row:", "lastrow:", False), ("high_is_bad", "high", False), ("366", "end", False)],
)
def test_the_schema_takes_what_the_loader_takes(editor, old, new, is_valid):
    assert editor.is_valid(yaml.safe_load((EXAMPLES / "yunus.yml").read_text("utf-8").replace(old, new))) == is_valid


def unpacked(name, folder):
    data = folder / "data" / name
    data.mkdir(parents=True)
    for file in (SHARED / "data" / name).iterdir():
        if file.name.endswith(".tar.gz"):
            with tarfile.open(file) as archive:
                archive.extractall(data, filter="data")
        elif file.name != "stays.csv":
            (data / file.name).symlink_to(file)
    if name == "physionet2019":
        runpy.run_path(shutil.copy(EXAMPLES / "physionet2019_stays.py", folder))
    return shutil.copy(EXAMPLES / f"{name}.yml", folder)


@needs_real_cohorts
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "n_files", "n_stays", "n_events"),
    [
        ("yunus", 1, 364, 48),
        ("support2", 1, 3515, 1389),
        ("physionet2012", 4001, 4000, 554),
        ("physionet2019", 501, 500, 45),
        ("mimic_demo", 2, 275, 14),  # and a fifteenth death inside the window
    ],
)
def test_the_published_counts(tmp_path, name, n_files, n_stays, n_events):
    with staged(unpacked(name, tmp_path)) as build:
        assert build.count("raw_files") == n_files
        assert build.connection.sql("select count(*), sum(outcome) from stays").fetchall() == [(n_stays, n_events)]
        observed = {marker for (marker,) in build.connection.sql("select marker from marker_values").fetchall()}
        assert observed >= {marker.name for marker in build.study.panel}
