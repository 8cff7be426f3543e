import pytest

from tests.dashboard.releases import HOSTILE_NAMES, renamed, write_models_only
from tests.dashboard.serving import server as server
from tests.dashboard.serving import tab as tab
from tests.frozen.hospital import FORMAT_1
from tests.frozen.test_runs import write_second_hospital
from tests.learners.test_models_study import write_small_demo
from tests.records.conftest import records_out as records_out


@pytest.fixture(scope="session")
def hostile_out(demo_out, tmp_path_factory):
    return renamed(demo_out, tmp_path_factory.mktemp("hostile"), HOSTILE_NAMES)


@pytest.fixture(scope="session")
def admission_out(run_once):
    return run_once("admission-demo", write_small_demo)


@pytest.fixture(scope="session")
def frozen_out(run_once):
    return run_once("second-hospital", write_second_hospital)


@pytest.fixture(scope="session")
def no_outcome_out(run_once):
    return run_once("frozen-without-outcomes", lambda folder: FORMAT_1 / "study.yml")


@pytest.fixture(scope="session")
def models_only_out(run_once):
    return run_once("models-only", write_models_only)
