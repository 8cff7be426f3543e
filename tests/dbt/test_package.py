"""sepsimart as a package in somebody else's dbt project: examples/dbt, and its page in the manual."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.support.pages import blocks, write_files

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "dbt"
PAGE = "how-to/dbt-package.md"
slow = [pytest.mark.slow, pytest.mark.xdist_group("dbt_package")]


def test_the_page_shows_the_examples_files(tmp_path):
    write_files(PAGE, tmp_path)
    shown = {file.relative_to(tmp_path): file.read_text() for file in tmp_path.rglob("*.*")}
    assert len(shown) == 7
    assert shown == {name: (EXAMPLE / name).read_text() for name in shown}


def shell(commands, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["sh", "-ec", commands], cwd=folder, env=os.environ | {"PATH": path} | variables, capture_output=True, text=True
    )


def rows(project, query):
    with duckdb.connect(project / "hospital.duckdb", read_only=True) as database:
        return database.execute(f"use main_sepsimart; {query}").fetchall()


def not_clean(project):
    results = json.loads((project / "target" / "run_results.json").read_text())["results"]
    ended = {result["unique_id"].split(".")[2]: result["status"] for result in results}
    return {name: status for name, status in ended.items() if status not in ("success", "pass", "skipped")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The example after the page's commands. It installs a commit of the files as they are now."""
    repository, project = tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("example") / "hospital"
    commit = f"git init -q; git --work-tree='{ROOT}' add -A; git -c user.name=t -c user.email=t@t commit -qm now"
    assert shell(commit, repository).returncode == 0
    shutil.copytree(EXAMPLE, project, ignore=shutil.ignore_patterns("dbt_packages", "target", "*.duckdb", "*-lock.yml"))
    done = shell(blocks(PAGE, "sh")[0], project, SEPSIMART_REPOSITORY=repository.as_uri())
    assert done.returncode == 0, done.stdout
    assert not_clean(project) == {}
    return project


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "hospital", symlinks=True, ignore=shutil.ignore_patterns("target"))


def build(project, *arguments):
    return shell(" ".join(["dbt build", *arguments]), project, SEPSIMART_REPOSITORY="file:///installed/already")


def marker_values(project):
    found = rows(project, "select stay_id, marker, value from marker_values")
    return {(stay, marker): value for stay, marker, value in found}


class TestTheExample:
    pytestmark = slow

    def test_it_builds_twice_with_the_values_worked_out_by_hand(self, project):
        expected = {
            ("101", "lactate"): 5.4,  # 9.9 came at hour 24, when the window had ended
            ("101", "sodium"): 129,  # further from the normal range than 147
            ("101", "map"): (90 + 2 * 45) / 3,
            ("101", "platelets"): 140,  # the first, not the worst
            ("102", "lactate"): 2,  # 18.016 mg/dL; 7.0 came before time zero
            ("102", "sodium"): 140,
            ("102", "platelets"): 260,
            ("103", "lactate"): 2.2,
            ("103", "platelets"): 180,
            ("104", "sodium"): 136,
            ("104", "map"): (120 + 2 * 75) / 3,
        }
        assert marker_values(project) == pytest.approx(expected)
        assert build(project).returncode == 0
        assert marker_values(project) == pytest.approx(expected)
        # Of the three stays followed to day 8, one was lost, so the other two stand for 1.5 each.
        assert rows(
            project, "select stay_id, outcome_status, follow_up_days, round(weight, 9) from stays order by 1"
        ) == [
            ("101", "event", 5, 1),
            ("102", "no_event", 91, 1.5),
            ("103", "censored", 8, None),
            ("104", "no_event", 76, 1.5),
        ]
        assert rows(
            project, "select covariate, value, level from covariate_values where stay_id = '101' order by 1"
        ) == [
            ("age", 67, None),
            ("sex", None, "f"),
        ]
        assert rows(project, "from main.high_lactate") == [("101", 1, 5.4)]

    def test_unusable_readings_warn_and_the_catalogue_gives_the_panel(self, project):
        with (project / "seeds" / "synthetic_results.csv").open("a") as results:
            results.write("103,LAC,2024-03-04 16:00:00,999,mmol/L\n103,LAC,,8,mmol/L\n")
        assert build(project, "--vars '{sepsimart_variables: null, sepsimart_window_hours: [-2, 25]}'").returncode == 0
        assert not_clean(project) == {"observations_are_usable": "warn"}
        values = marker_values(project)
        assert {marker for _, marker in values} == {"lactate", "sodium", "platelets", "sbp", "dbp"}
        assert [values[stay, "lactate"] for stay in ("101", "102", "103")] == [9.9, 7, 2.2]
        assert values["101", "platelets"] == 95

    def test_a_repeated_stay_stops_the_build(self, project):
        admissions = project / "seeds" / "synthetic_admissions.csv"
        admissions.write_text(admissions.read_text().replace("104,4,", "103,4,"))
        assert build(project).returncode == 1
        assert not_clean(project) == {"each_stay_is_given_once": "fail"}

    def test_without_any_variable_it_builds_empty_tables_and_says_why(self, project):
        (project / "dbt_project.yml").write_text("{name: hospital, profile: hospital}")
        assert build(project, "--no-send-anonymous-usage-stats").returncode == 0
        assert not_clean(project) == {"sepsimart_stays_names_a_model_with_rows": "warn"}
