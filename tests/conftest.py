"""Whole-pipeline runs are slow, so each is made once and shared, also between pytest's worker processes."""

import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

from sepsimart import Warehouse
from sepsimart.python_assets.environment import rare_garbage_collection
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from tests.support.cohorts import SHARED
from tests.support.studies import reopened, run_and_keep_work

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _as_in_a_run():
    with rare_garbage_collection():
        yield


@pytest.fixture(scope="session")
def run_once(tmp_path_factory):
    """run_once(name, write): runs the study file that write(folder) returns, and gives its folder. Only read it."""
    base = tmp_path_factory.getbasetemp()
    root = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def run(name, write):
        out = root / f"run-{name}" / "out"
        with FileLock(root / f"run-{name}.lock"):
            if not (out / "warehouse.duckdb").exists():
                run_and_keep_work(write(out.parent / "input"), out)
        return out

    return run


@pytest.fixture(scope="session")
def demo_out(run_once):
    """The folder of the synthetic index demo, which runs every analysis of the index paper."""
    return run_once("index-demo", lambda folder: write_demo("index", folder))


@pytest.fixture(scope="session")
def demo(demo_out):
    return Warehouse(demo_out)


@pytest.fixture(scope="session")
def course_out(run_once):
    """The folder of the synthetic demo with hourly readings."""
    return run_once("course-demo", lambda folder: write_demo("course", folder))


@pytest.fixture
def demo_build(demo_out, tmp_path):
    """A copy of the demo's working database, to break on purpose."""
    with reopened(demo_out.parent / "input" / "study.yml", demo_out, tmp_path) as build:
        yield build


@pytest.fixture(scope="session")
def real_study(run_once):
    """real_study(name): the warehouse of a study of a real cohort. Mark the test `needs_real_cohorts`."""
    return lambda name: Warehouse(run_once(name, lambda folder: SHARED / "studies" / f"{name}.yml"))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
