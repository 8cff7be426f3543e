"""Reads the counts of the last release, which the input gate holds this run against."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import Tables, step
from sepsimart.python_assets.warehouse.connection import open_release


@step("Looking at the last release", reads=("raw_sources",), writes=("last_release", "last_coverage"))
def describe_last_release(build: Build) -> Tables:
    if not build.previous:
        return {}
    with open_release(build.previous.file) as warehouse:
        counts = warehouse.execute(
            """
            select
                (select n_stays from sample_accounting where analysis_set = 'all') as n_stays,
                (select n_stays from sample_accounting where analysis_set = 'scored') as n_scored,
                (select sum(n_rows) from row_accounting where source = 'measurements' and status = 'used') as n_readings
            """
        ).df()
        coverage = warehouse.execute("select field, role, coverage from input_quality where coverage > 0").df()
    return {"last_release": counts.assign(may_shrink=build.allow_shrink), "last_coverage": coverage}
