"""Synthetic patients, and a warehouse of them that is made without a run. The tables that it lacks count as empty."""

import json
from functools import cache

import duckdb
import numpy as np
import pandas as pd

from sepsimart.python_assets.warehouse.tables import published_tables

TIERS = ["very_low", "at_risk", "sufficient"]


def patients(n, seed=0, first=0):
    rng = np.random.default_rng(seed)
    bei = rng.uniform(size=n)
    ids = [f"p{number}" for number in range(first, first + n)]
    return pd.DataFrame(
        {
            "stay_id": ids,
            "patient_id": ids,
            "outcome": (rng.uniform(size=n) > 0.3 + 0.5 * bei).astype(float),
            "weight": 1.0,
            "follow_up_days": 30.0,
            "bei": bei,
            "energy_tier": np.array(TIERS)[(3 * bei).astype(int)],
            "tipping_marker": rng.choice(["lactate", "urea", "gcs"], n, p=[0.6, 0.35, 0.05]),
            "lactate": rng.lognormal(size=n).round(3),
        }
    )


def _queries(connection, stays, release_id, history, has_ids, settings):
    if not has_ids:
        stays = stays.assign(stay_id=np.arange(len(stays)).astype(str), patient_id=lambda rows: rows["stay_id"])
    connection.register("given", stays)
    counts, known = "count(*) as n_stays, sum(outcome) as n_events", "from given where outcome is not null"
    return {
        "release": f"""
            select '{release_id}' as release_id, 'test' as study, {has_ids} as has_stay_ids, 1 as format_version,
                timestamp '2025-01-02' as published_at, '{json.dumps(settings)}' as settings
        """,
        "stays": "select stay_id, patient_id, outcome, weight, follow_up_days from given",
        "marker_values": "select stay_id, 'lactate' as marker, lactate as value from given",
        "index_validation": f"select stay_id, bei, energy_tier, tipping_marker {known}",
        "sample_accounting": f"""
            select unnest(['all', 'outcome_known', 'index']) as analysis_set, {counts},
                count(distinct patient_id) as n_patients
            from given
        """,
        "outcome_by_tier": f"select energy_tier, {counts}, avg(outcome) as event_rate {known} group by 1",
        "tipping_taxonomy": f"select tipping_marker as marker, {counts} {known} group by 1",
        "release_history": f"select unnest({[*history, release_id]}) as release_id, {counts} from given",
    }


def publish(out, stays, release_id="r1", *, history=()):
    """As a file of format 1. `history` has the ids of the releases that led to this one."""
    out.mkdir(parents=True, exist_ok=True)
    (out / "warehouse.duckdb").unlink(missing_ok=True)
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        for name, query in _queries(connection, stays, release_id, history, True, {}).items():
            connection.execute(f"create table {name} as {query}")
    return out


@cache
def _empty_warehouse():
    connection = duckdb.connect(config={"threads": 1})
    for table in published_tables():
        columns = ", ".join(f'"{column.name}" {column.data_type}' for column in table.columns)
        connection.execute(f"create table {table.name} ({columns})")
    return connection


def share(out, stays, release_id="r1", *, history=(), has_ids=True, settings=None, **queries):
    """The form that a report or an export of such a release gets. It is held in memory, which is quicker."""
    from sepsimart.python_assets.sharing.disclosures import shared_form

    with _empty_warehouse().cursor() as connection:
        connection.begin()
        for name, query in (
            _queries(connection, stays, release_id, history, has_ids, settings or {}) | queries
        ).items():
            connection.execute(f"insert into {name} by name {query}")
        return shared_form(out, connection.table)


def described(*arguments, **options):
    return share(*arguments, **options)["release"]["release_id"][0]
