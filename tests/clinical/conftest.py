from tests.records.conftest import mimic_out, records_demo, records_out  # noqa: F401
