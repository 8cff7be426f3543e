import shutil
from pathlib import Path

import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from tests.support.cohorts import SHARED


@pytest.fixture(scope="session")
def records_out(run_once):
    """The folder of the synthetic records demo."""
    return run_once("records-demo", lambda folder: write_demo("records", folder))


@pytest.fixture(scope="session")
def records_demo(records_out):
    return Warehouse(records_out)


@pytest.fixture(scope="session")
def synthetic_records(records_out):
    return records_out.parent / "input" / "synthetic_records"


@pytest.fixture(scope="session")
def mimic_out(run_once):
    """The folder of examples/mimic_iv.yml, run on the MIMIC-IV demo. Mark the test `needs_real_cohorts`."""

    def write(folder):
        (folder / "data").mkdir(parents=True)
        (folder / "data" / "mimic_iv").symlink_to(SHARED / "data" / "mimic_raw")
        return shutil.copy(Path(__file__).parents[2] / "examples" / "mimic_iv.yml", folder)

    return run_once("mimic-example", write)
