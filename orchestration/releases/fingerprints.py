"""Reads what `link` needs of each stay, from a run's working database or from a release."""

import duckdb
import numpy as np
import pandas as pd

from sepsimart.python_assets.scorers.frozen.linkage import VALUE_PREFIX

WORKING_STAYS = "(select * from int_stays join int_outcomes using (position))"
"""The stays of a run, which has not built the table `stays` when it looks for training stays."""
PUBLISHED_STAYS = "(select *, row_number() over (order by stay_id) - 1 as position from stays)"


def _digest(text: str) -> str:
    """48 bits, which a float holds exactly. Records that users keep depend on it, so it must never change."""
    return f"('0x' || left(md5({text}), 12))::bigint::double"


def fingerprints(connection: duckdb.DuckDBPyConnection, stays: str, *, has_ids: bool) -> pd.DataFrame:
    """A row per stay, by position. Row numbers are no ids, and a patient without an id of their own has none."""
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
    # Six digits, so that a value keeps its digest through a change of unit.
    number = "format('{:.6g}', value + 0)"
    cells = connection.execute(
        f"""
        with cells as (
            select stay_id, 'marker:' || marker as name, {number} as text from marker_values
            union all
            select stay_id, 'covariate:' || covariate, coalesce(level, {number}) from covariate_values
            union all
            select stay_id, 'comparator:' || comparator, {number} from comparator_values
        )
        select name, list(position) as positions, list({_digest("text")}) as digests
        from cells join {stays} using (stay_id) where text is not null group by name order by name
        """
    ).fetchnumpy()
    values = np.full((len(rows), len(cells["name"])), np.nan, order="F")
    for column, (positions, digests) in enumerate(zip(cells["positions"], cells["digests"], strict=True)):
        values[positions, column] = digests
    return rows.join(pd.DataFrame(values, columns=[VALUE_PREFIX + name for name in cells["name"]]))
