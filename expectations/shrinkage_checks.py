"""The input gate's checks against the last release, which catch an export that was cut short."""

import pandas as pd

from sepsimart.expectations.check import Check, Explain, Measure
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.study.settings import Gates

MIN_LOST = 10
"""Losing fewer stays' values or readings than this never blocks, since a rare marker's coverage moves by chance."""
_ACCEPT = "If that is intended, run with --allow-shrink, or set `gates.max_shrinkage: 1`."


def _lost_share(sql: str, min_lost: int = MIN_LOST) -> Measure:
    """Measures the share that is gone, from a query with the counts `expected` and `found`."""

    def measure(database: WorkingDatabase) -> pd.DataFrame:
        rows = database.query(f"select * from ({sql}) where expected > 0")
        expected, found = rows.pop("expected"), rows.pop("found")
        is_allowed = database.query("select may_shrink from last_release")["may_shrink"].any()
        limit = 1 if is_allowed else database.study.gates.max_shrinkage
        return rows.assign(
            observed=(expected - found).clip(lower=0) / expected,
            at_most=((min_lost - 1) / expected).clip(limit, 1),
            limit_changed=limit != Gates().max_shrinkage,
        )

    return measure


def _message(cause: str) -> Explain:
    def explain(database: WorkingDatabase, failed: pd.DataFrame) -> str:
        files = " and ".join(database.query("select description from raw_sources order by source desc")["description"])
        return f"{files}: {cause.format(failed['observed'].sum())}, as when an export is cut short. {_ACCEPT}"

    return explain


def _lost_coverage(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    worst = failed.sort_values("observed", ascending=False, kind="stable")[["subject", "observed"]].to_numpy()
    listed = ", ".join(f"{name} by {share:.0%}" for name, share in worst)
    return (
        f"{database.study.file.name}: the share of stays with a value has fallen since the last release: {listed}. "
        f"Check that the export is whole, and that no code or column was renamed. {_ACCEPT}"
    )


SHRINKAGE_CHECKS = (
    Check(
        "cohort_has_not_shrunk",
        "The share of the last release's size that is gone",
        _lost_share("select n_stays as expected, (select count(*) from stays) as found from last_release", min_lost=1),
        _message("the cohort is {:.0%} smaller than in the last release"),
        Between("share that is gone"),
    ),
    Check(
        "scored_stays_have_not_shrunk",
        "The share of the last release's number of stays with 60% of the panel that is gone",
        _lost_share(
            """
            select n_scored as expected, (select count(*) from int_analysis_sets where in_scored) as found
            from last_release
            """
        ),
        _message("{:.0%} fewer stays can be scored than in the last release"),
        Between("share that is gone"),
    ),
    # A file that is sorted by time and cut short still leaves each stay its first readings.
    Check(
        "readings_have_not_shrunk",
        "The share of the last release's number of usable readings that is gone",
        _lost_share(
            """
            select n_readings as expected,
                (select coalesce(sum(n_rows), 0) from row_accounting where source <> 'stays' and status = 'used')
                as found
            from last_release
            """
        ),
        _message("there are {:.0%} fewer usable readings than in the last release"),
        Between("share that is gone"),
        applies=lambda study: study.measurements is not None,
    ),
    Check(
        "coverage_has_not_shrunk",
        "The share of a variable's coverage in the last release that is gone",
        _lost_share(
            """
            select field as subject, last.coverage * (select count(*) from stays) as expected, n_stays as found
            from input_quality join last_coverage as last using (field, role) order by field, role
            """
        ),
        _lost_coverage,
        Between("share that is gone"),
    ),
)
