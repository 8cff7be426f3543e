"""What a published warehouse promises."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.warehouse.connection import open_warehouse
from sepsimart.python_assets.warehouse.tables import published_tables
from tests.support.commands import sepsimart
from tests.support.studies import OUTCOME, PLAIN_MARKERS, plain_stays, write_study

HOSTILE = ['x"; drop table stays; --', "{{ 1/0 }}", "<script>alert(1)</script>", "=1+1"]
ABOUT_THE_RUN = {"release", "release_history", "metric_history", "input_issues"}


def hostile_study(folder, *, shuffled, with_ids):
    """Repeated patients, censoring, ties and gaps, under names that would be code if they were not kept as text."""
    rng = np.random.default_rng(3)
    stays = plain_stays(120).assign(person=rng.integers(0, 90, 120), days=rng.integers(1, 200, 120))
    stays[HOSTILE[0]], stays[HOSTILE[1]] = rng.integers(0, 9, (2, 120))
    stays[HOSTILE[2]] = rng.choice(HOSTILE, 120)
    stays["lactate"] = stays["lactate"].mask(rng.random(120) < 0.2)
    return write_study(
        folder,
        stays.sample(frac=1, random_state=1) if shuffled else stays,
        name=HOSTILE[1] + "'",
        stays={"patient": "person", "id": "id" if with_ids else None},
        outcome=OUTCOME | {"days": "days", "horizon_days": 90, "without_event": "censored"},
        markers=PLAIN_MARKERS | {HOSTILE[0]: {"column": HOSTILE[0], "direction": "high_is_bad"}},
        comparators={HOSTILE[1]: {"column": HOSTILE[1], "direction": "low_is_bad"}},
        covariates={HOSTILE[2]: {"column": HOSTILE[2], "type": "category"}},
        subgroups=[HOSTILE[2]],
        validation={"bootstrap": 50, "repetitions": 2},
    )


@pytest.fixture(scope="module")
def hostile(run_once):
    def run(*, shuffled=False, with_ids=True):
        name = f"hostile-{shuffled}-{with_ids}"
        return Warehouse(run_once(name, lambda folder: hostile_study(folder, shuffled=shuffled, with_ids=with_ids)))

    return run


@pytest.mark.parametrize("with_ids", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_shuffling_the_rows_changes_nothing(hostile, with_ids):
    runs = hostile(with_ids=with_ids), hostile(with_ids=with_ids, shuffled=True)
    with open_warehouse(runs[0].path) as first, open_warehouse(runs[1].path) as second:
        for table in published_tables():
            if table.name not in ABOUT_THE_RUN:
                columns = ", ".join(f'"{name}"' for name in table.column_names if with_ids or name != "stay_id")
                query = f"select {columns} from {table.name} order by all"
                assert first.execute(query).fetchall() == second.execute(query).fetchall(), table.name


def test_a_users_text_stays_text(hostile):
    warehouse = hostile()
    assert HOSTILE[0] in set(warehouse.sql("from marker_weights")["marker"])
    assert f"comparator:{HOSTILE[1]}" in set(warehouse.sql("from metrics")["scorer"])
    assert set(warehouse.sql("from covariate_values")["level"]) == set(HOSTILE)
    query = "select distinct level from covariate_values where level like '=%'"
    assert sepsimart("sql", query, "--format", "csv", "--out", warehouse.path.parent).out == "level\n'=1+1\n"


def test_a_patients_stays_share_a_fold(hostile):
    patients = hostile().sql(
        "select count(*) as stays, count(distinct fold) as folds from folds join stays using (stay_id)"
        " group by patient_id, repetition"
    )
    assert patients["stays"].max() > 1
    assert patients["folds"].max() == 1


def test_every_table_is_real_and_commented_even_if_its_analysis_is_off(hostile):
    warehouse = hostile()
    tables = warehouse.sql("select table_name, comment from duckdb_tables() where database_name = 'warehouse'")
    assert set(tables["table_name"]) == {table.name for table in published_tables()}
    assert not any(name.startswith(("raw_", "stg_", "int_")) for name in tables["table_name"])
    comments = warehouse.sql("select comment from duckdb_columns() where database_name = 'warehouse'")
    assert pd.concat([tables, comments])["comment"].fillna("").str.len().min() > 3


def test_no_number_is_nan_or_infinite(demo):
    queries = [
        f"select '{table.name}.{column.name}' from {table.name} where not isfinite(\"{column.name}\")"
        for table in published_tables()
        for column in table.columns
        if column.data_type == "double"
    ]
    assert demo.sql(" union all ".join(queries)).empty


def test_the_file_is_in_the_oldest_storage_format(demo):
    assert int.from_bytes(demo.path.read_bytes()[12:20], "little") == 64


def test_the_demo_resembles_the_papers_cohort(demo):
    sets = demo.sql("from sample_accounting").set_index("analysis_set")
    assert sets.loc[["all", "outcome_known"], "n_stays"].tolist() == [135, 105]
    assert 0.28 < sets.loc["outcome_known", "n_events"] / 105 < 0.42
    coverage = demo.sql("from input_quality where role = 'marker'").set_index("field")["coverage"]
    assert len(coverage) == 17
    assert coverage[["lactate", "d_dimer", "sofa"]].tolist() == pytest.approx([0.58, 0.53, 1], abs=0.01)


def test_explanations_of_the_index_by_hand(demo):
    stay = demo.sql("select min(stay_id) from index_scores where coverage < 1").iloc[0, 0]
    weights = demo.sql("from marker_weights").set_index("marker")
    energy = demo.sql("from index_contributions where stay_id = ?", [stay]).set_index("marker")["energy"]
    terms = demo.sql("from explanations where scorer = 'bei' and stay_id = ?", [stay]).set_index("term")["contribution"]
    observed = weights.loc[energy.index]
    assert set(terms.index) == {*energy.index, "baseline", "missing_markers"}
    assert terms["baseline"] == pytest.approx(1 - (weights["weight"] * weights["mean_energy"]).sum())
    np.testing.assert_allclose(
        terms[energy.index], observed["weight"] * (observed["mean_energy"] - energy) / observed["weight"].sum()
    )


def test_sql_formats(demo_out):
    query = "select count(*) as n, 0.5 as half, null as nothing from stays"
    assert sepsimart("sql", query, "--out", demo_out).out.split()[-3:] == ["135", "0.5", "NULL"]
    assert sepsimart("sql", query, "--format", "csv", "--out", demo_out).out == "n,half,nothing\n135,0.5,\n"
    as_json = sepsimart("sql", query, "--format", "json", "--out", demo_out).out
    assert json.loads(as_json) == [{"n": 135, "half": 0.5, "nothing": None}]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("drop table stays", "only reads"),
        ("from stay", "stays"),
        ("from read_csv('stays.csv')", "the warehouse alone"),
        ("select stay_id::int from stays", "try_cast"),
    ],
)
def test_sql_refusals(demo_out, query, said):
    finished = sepsimart("sql", query, "--out", demo_out)
    assert finished.status == 2
    assert said in finished.err
    assert "synthetic-" not in finished.err


def test_sql_before_any_run(tmp_path):
    finished = sepsimart("sql", "select 1", "--out", tmp_path)
    assert finished.status == 2
    assert "no warehouse yet" in finished.err


def test_check_shows_what_was_read_and_publishes_nothing(tmp_path):
    stays = plain_stays().assign(pressure=lambda stays: np.where(stays.index.isin([0, 3, 6]), 0, 70))
    study = write_study(
        tmp_path, stays, markers=PLAIN_MARKERS | {"map": {"column": "pressure"}}, stays={"keep": {"died": [0, 1.0, 2]}}
    )
    finished = sepsimart("check", study, "--out", tmp_path / "out")
    assert finished.status == 0
    for part in (
        "80 stays",
        "96%",
        "70 (70 to 70) mmHg",
        "outside the plausible range",
        "3 of 3 (100%)",
        "No row has 1 of the values under stays.keep.died",
    ):
        assert part in finished.out
    assert not (tmp_path / "out" / "warehouse.duckdb").exists()


def test_a_large_query_spills_no_patient_data(demo_out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_warehouse(demo_out / "warehouse.duckdb") as warehouse:
        warehouse.execute("set memory_limit = '30MB'; set threads = 1")
        with pytest.raises(duckdb.OutOfMemoryException):
            warehouse.execute("create temp table large as select md5(stay_id || range) from stays, range(20000)")
