"""A warehouse of a few rows, made without a run. The tables that it lacks count as empty. And comparing two."""

import json

import duckdb
import pandas as pd

from sepsimart.python_assets.warehouse.connection import open_warehouse
from sepsimart.python_assets.warehouse.tables import published_tables

ABOUT_THE_RUN = {"release", "release_history", "metric_history"}
HOSTILE = ["=1+1", "<script>alert(1)</script>", "@SUM(A1)", "-2+3", "<r><t>x</t></r>", 'a "b",\nc', "http://a.invalid"]


def write_warehouse(out, release_id="r1", *, study="=1+1", n_stays=40):
    out.mkdir(parents=True, exist_ok=True)
    (out / "warehouse.duckdb").unlink(missing_ok=True)
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute(
            """
            create table release as select
                ? as release_id, ? as study, timestamp '2025-01-02 03:04:05' as published_at, 1 as format_version,
                '{}' as settings
            """,
            [release_id, study],
        )
        connection.execute(
            """
            create table stays as select
                printf('%05d', range) as stay_id, 'person' || range as patient_id, range % 2 as outcome,
                nullif(range, 0) / 3 as follow_up_days, timestamp '2024-02-29 23:59:00' as time_zero
            from range(?)
            """,
            [n_stays],
        )
        connection.execute(
            """
            create table sample_accounting as
            select unnest(['all', 'outcome_known', 'index']) as analysis_set, count(*) as n_stays,
                sum(outcome) as n_events, count(*) as n_patients
            from stays
            """
        )
        connection.execute("create table markers as select unnest(?) as marker, -1.5 as plausible_low", [HOSTILE])
    return out


def assert_same_tables(first, second):
    with open_warehouse(first / "warehouse.duckdb") as one, open_warehouse(second / "warehouse.duckdb") as other:
        for table in published_tables():
            if table.name not in ABOUT_THE_RUN:
                keys = sorted(table.columns, key=lambda column: column.data_type == "double")
                order = ", ".join(f'round("{c.name}", 7)' if c.data_type == "double" else f'"{c.name}"' for c in keys)
                frames = (warehouse.execute(f"from {table.name} order by {order}").df() for warehouse in (one, other))
                pd.testing.assert_frame_equal(*map(_with_states_parsed, frames), rtol=0, atol=1e-9, obj=table.name)


def _with_states_parsed(rows):
    """A scorer's state is JSON, whose numbers are compared within the same tolerance as any others."""
    return rows.assign(state=rows["state"].map(json.loads)) if "state" in rows else rows
