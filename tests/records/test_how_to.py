"""docs/how-to/own-hospital.md, followed as it is written."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.study_file import load_study
from tests.support.commands import sepsimart
from tests.support.pages import blocks, write_files

PAGE = "how-to/own-hospital.md"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_files(PAGE, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_the_page(folder):
    [commands] = blocks(PAGE, "sh")
    finished = [sepsimart(*shlex.split(command)[1:]) for command in commands.splitlines()]
    assert [(each.status, each.err) for each in finished if each.status] == []
    assert "no usable rows of urine_output" in finished[0].out
    warehouse = Warehouse(folder / "sepsimart-out")
    organs = (
        "select respiration, coagulation, liver, cardiovascular, cns, renal, sofa from sofa_first_day order by stay_id"
    )
    assert warehouse.sql(organs).fillna(-1).to_numpy().tolist() == [[3, 2, 0, 4, -1, 2, 11], [-1, -1, -1, 0, 1, 0, 1]]
    onsets = warehouse.sql("select stay_id, onset_at, has_shock from sepsis3").to_numpy().tolist()
    assert onsets == [["A1", pd.Timestamp("2025-03-01 09:20"), True]]
    assert warehouse.sql("select n_rows from row_accounting where status = 'unmapped_code'")["n_rows"].tolist() == [1]

    assert "Nothing has changed" in sepsimart("run", "study.yml").out
    assert "analyses: []" in sepsimart("freeze", "model.json").err
    for command in (("report", "report.html"), ("export", "tables"), ("export", "shared", "--shareable")):
        assert sepsimart(*command)[::2] == (0, ""), command
    assert "holds the clinical tables, and no scores" in Path("report.html").read_text()


def test_the_last_step_gives_a_valid_study(folder):
    study = Path("study.yml").read_text().replace("analyses: []", blocks(PAGE, "yaml")[-1])
    Path("study.yml").write_text(study.replace("weight: weight_kg", "died_at: died, left_hospital_at: home"))
    assert load_study("study.yml").analyses_run == ["index", "survival"]
