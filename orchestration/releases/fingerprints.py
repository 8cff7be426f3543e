"""Digests of each stay's ids and values, by which `link` finds the same stay in a run and in a release."""

import duckdb
import numpy as np
import pandas as pd

from sepsimart.python_assets.scorers.frozen.linkage import VALUE_PREFIX

WORKING_STAYS = "(select * from int_stays join int_outcomes using (position))"
"""A run's stays. It cannot use the table `stays`, which is built after the training stays are found."""
PUBLISHED_STAYS = "(select *, row_number() over (order by stay_id) - 1 as position from stays)"


def _digest(text: str) -> str:
    """SQL for a 48-bit digest, which a float holds exactly.

    Users' private files hold these, so it must never change.
    """
    return f"('0x' || left(md5({text}), 12))::bigint::double"


def fingerprints(connection: duckdb.DuckDBPyConnection, stays: str, *, has_ids: bool) -> pd.DataFrame:
    """A row of digests per stay, in the cohort's order. An id that the input did not give is NaN."""
    key = r"regexp_replace(stay_id, '\.0$', '')"
    rows = connection.execute(
        f"""
        select stay_id, outcome::double as outcome, if($1, {_digest(key)}, null) as stay,
            if(patient_id in (stay_id, {key}) and not has_patients, null, {_digest("patient_id")}) as patient
        from {stays}, (select bool_or(patient_id not in (stay_id, {key})) as has_patients from {stays})
        order by position
        """,
        [has_ids],
    ).df()
    # Six digits, so that a value keeps its digest through a change of unit. Values repeat, so each is done once.
    cells = connection.execute(
        f"""
        with cells as not materialized (
            select stay_id, 'marker:' || marker as name, value, null as level from marker_values
            union all
            select stay_id, 'covariate:' || covariate, value, level from covariate_values
            union all
            select stay_id, 'comparator:' || comparator, value, null from comparator_values
        ),
        numbers as (
            select value, {_digest("format('{:.6g}', value + 0)")} as digest from (select distinct value from cells)
        )
        select name, list(position) as positions, list(coalesce({_digest("level")}, digest)) as digests
        from cells left join numbers using (value) join {stays} using (stay_id)
        where value is not null or level is not null group by name order by name
        """
    ).fetchnumpy()
    values = np.full((len(rows), len(cells["name"])), np.nan, order="F")
    for column, (positions, digests) in enumerate(zip(cells["positions"], cells["digests"], strict=True)):
        values[positions, column] = digests
    return rows.join(pd.DataFrame(values, columns=[VALUE_PREFIX + name for name in cells["name"]]))
