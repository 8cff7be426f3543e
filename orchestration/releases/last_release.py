"""Reads the counts of the last release, which the input gate compares this run's with."""

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.analyses.analysis import Tables
from sepsimart.python_assets.warehouse.connection import open_release


def describe_last_release(draft: Draft) -> Tables:
    if not draft.previous:
        return {}
    with open_release(draft.previous.file) as warehouse:
        counts = warehouse.execute(
            """
            select
                (select n_stays from sample_accounting where analysis_set = 'all') as n_stays,
                (select n_stays from sample_accounting where analysis_set = 'scored') as n_scored,
                (select sum(n_rows) from row_accounting where source <> 'stays' and status = 'used') as n_readings
            """
        ).df()
        coverage = warehouse.execute("select field, role, coverage from input_quality where coverage > 0").df()
    return {"last_release": counts.assign(may_shrink=draft.allow_shrink), "last_coverage": coverage}
