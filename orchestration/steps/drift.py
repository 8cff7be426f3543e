"""Sets a cohort against the one that its model was fitted on."""

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.step import COHORT, Tables, step
from sepsimart.orchestration.tables import declared_tables


@step(
    "Measuring drift",
    reads=(*COHORT, "scores"),
    writes=[name for name, table in declared_tables().items() if table.topic in ("drift", "frozen")],
)
def measure_drift(build: Build) -> Tables:
    return {}
