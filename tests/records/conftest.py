import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.inputs.synthetic.demos import write_demo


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
