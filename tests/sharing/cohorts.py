"""Synthetic patients, and a warehouse of them that is made without a run. The tables that it lacks count as empty."""

import json

import duckdb
import numpy as np
import pandas as pd

from sepsimart.orchestration.exporting.contents import read_contents
from sepsimart.orchestration.warehouse import open_warehouse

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


def publish(out, stays, release_id="r1", *, history=(), has_ids=True, settings=None, then=""):
    """`history` has the ids of the releases that led to this one. `then` is more SQL."""
    out.mkdir(parents=True, exist_ok=True)
    (out / "warehouse.duckdb").unlink(missing_ok=True)
    stays = (
        stays if has_ids else stays.assign(stay_id=np.arange(len(stays)).astype(str), patient_id=lambda s: s["stay_id"])
    )
    counts = "count(*) as n_stays, sum(outcome) as n_events"
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.register("given", stays)
        connection.execute(
            f"""
            begin;
            create table release as select '{release_id}' as release_id, 'test' as study, {has_ids} as has_stay_ids,
                timestamp '2025-01-02' as published_at, 1 as format_version, '{json.dumps(settings or {})}' as settings;
            create table stays as select stay_id, patient_id, outcome, weight, follow_up_days from given;
            create table marker_values as select stay_id, 'lactate' as marker, lactate as value from given;
            create temp view known as from given where outcome is not null;
            create table index_validation as select stay_id, bei, energy_tier, tipping_marker from known;
            create table sample_accounting as
                select unnest(['all', 'outcome_known', 'index']) as analysis_set, {counts},
                    count(distinct patient_id) as n_patients
                from given;
            create table outcome_by_tier as select energy_tier, {counts}, avg(outcome) as event_rate from known group by 1;
            create table tipping_taxonomy as select tipping_marker as marker, {counts} from known group by 1;
            create table release_history as select unnest({[*history, release_id]}) as release_id, {counts} from given;
            {then};
            commit
            """
        )
    return out


def shared(out, *names):
    """These tables of the form that a report or an export would get now."""
    with open_warehouse(out / "warehouse.duckdb") as warehouse:
        tables = read_contents(out, warehouse, shareable=True).tables
        return {exported.table.name: exported.rows.df() for exported in tables if exported.table.name in names}


def described_release(out):
    return shared(out, "release")["release"]["release_id"][0]
