"""Follows docs/how-to/add-an-analysis.md on a copy of the package: a new folder, and no other edit."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml

from sepsimart import Warehouse
from sepsimart.python_assets.warehouse.tables import PACKAGE
from tests.support.pages import blocks, write_files
from tests.support.studies import plain_stays, write_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("add-an-analysis")]
PAGE = "how-to/add-an-analysis.md"
# One process, since importing dbt and Dagster takes longer than the run.
AS_A_USER = """
import contextlib, json, pathlib
import sepsimart
from sepsimart.dashboard.markup import block_html
from sepsimart.dashboard.sections.pages import pages
from sepsimart.orchestration.cli import main
from sepsimart.python_assets.display.blocks import Choices
from sepsimart.python_assets.display.release import whole_release
from sepsimart.python_assets.warehouse.connection import open_warehouse

for command in ("run study.yml", "export shared --shareable", "report report.html"):
    assert main(command.split()) == 0
with open("schema.json", "w") as file, contextlib.redirect_stdout(file):
    main(["schema"])
assets = sepsimart.dagster_definitions("study.yml").resolve_all_asset_specs()
with open_warehouse(sepsimart.Warehouse().path) as connection:
    page = "".join(map(block_html, pages()["Work-up"](whole_release(connection), Choices())))
seen = {"assets": {spec.key.path[-1]: spec.group_name for spec in assets}, "menu": list(pages()), "page": page}
pathlib.Path("seen.json").write_text(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of 203 stays, 68 have the event. The first 52, with 18 events, have one marker of three, and 30 more have two."""
    folder = tmp_path_factory.mktemp("workup")
    shutil.copytree(PACKAGE, folder / "sepsimart", ignore=shutil.ignore_patterns("target", "logs"))
    write_files(PAGE, folder / "sepsimart")
    stays = plain_stays(203)
    stays.loc[:51, "gcs"] = stays.loc[:81, "sodium"] = None
    write_study(folder, stays, validation={"bootstrap": 20}, **yaml.safe_load(blocks(PAGE, "yaml")[-1]))
    environment = os.environ | {"PYTHONPATH": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    subprocess.run([sys.executable, "-c", AS_A_USER], cwd=folder, env=environment, check=True)
    return folder


def test_its_name_and_setting_are_in_the_schema(folder):
    schema = json.loads((folder / "schema.json").read_text())
    assert "workup" in json.dumps(schema["properties"]["analyses"])
    assert schema["$defs"]["Workup"]["properties"]["min_share"]["description"].startswith("The share of the panel")


def test_its_tables_are_published_with_comments(folder):
    warehouse = Warehouse(folder / "sepsimart-out")
    rows = warehouse.sql("from outcome_by_workup order by workup").to_numpy().tolist()
    assert rows == [["full", 151, 50, 2], ["partial", 52, 18, 1]]
    comments = warehouse.sql("select comment from duckdb_columns() where table_name = 'stay_workups'")["comment"]
    assert list(comments) == ["The stay.", "The markers of the panel that it has."]


def test_its_tables_are_assets(folder):
    assets = json.loads((folder / "seen.json").read_text())["assets"]
    assert assets["outcome_by_workup"] == assets["stay_workups"] == "workup"


def test_only_what_its_rule_names_is_shared(folder):
    rows = pd.read_parquet(folder / "shared" / "outcome_by_workup.parquet")
    assert rows[["workup", "n_stays", "n_events"]].to_numpy().tolist() == [["full", 150, 50], ["partial", 50, 20]]
    assert rows["fewest_markers"].isna().all()
    assert not list((folder / "shared").glob("stay_workups*"))


def test_the_dashboard_shows_exact_counts_and_the_report_rounded_ones(folder):
    seen, report = json.loads((folder / "seen.json").read_text()), (folder / "report.html").read_text()
    assert seen["menu"][-2:] == ["Work-up", "Data and drift"]
    assert "<td>partial</td><td>52</td><td>18</td>" in seen["page"]
    assert "<td>partial</td><td>50</td><td>20</td>" in report
    assert "A work-up counted as full from 60% of the panel." in report
