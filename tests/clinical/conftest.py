from tests.records.conftest import records_demo, records_out  # noqa: F401
