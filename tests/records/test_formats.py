"""The same records give the same tables in each of the three formats."""

import duckdb
import pandas as pd
import pytest

from sepsimart import Warehouse
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.records import as_meds, as_tables, write_yaml
from tests.support.studies import staged

pytestmark = pytest.mark.slow
MIMIC = SHARED / "data" / "mimic_raw"
SOFA = ("from sofa_hourly order by all", "from sofa_first_day order by all")
ONSETS = "select stay_id, onset_at, sofa from sepsis3 order by all"
OUTCOMES = "select stay_id, time_zero, outcome_status, follow_up_days from stays order by all"
DEATH = {"outcome": {"derived": "death", "horizon_days": 90}, "covariates": ["age", "sex"]}


def assert_same(build, expected_of, *queries):
    for query in queries:
        expected = expected_of(query)
        assert len(expected)
        pd.testing.assert_frame_equal(build.query(query), expected, check_dtype=False, obj=query)


def assert_rows_add_up(build):
    counted = build.query("select source, sum(n_rows) as n from row_accounting group by 1 order by 1")
    assert (
        counted.to_numpy().tolist()
        == build.query("select source, n_read from raw_sources order by 1").to_numpy().tolist()
    )


def test_meds(records_demo, synthetic_records, tmp_path):
    records = as_meds(synthetic_records, tmp_path / "meds")
    study = {"records": records, "markers": ["sofa"], **DEATH, "outcome": {"derived": "hospital_death"}}
    with staged(write_yaml(tmp_path / "study.yml", study)) as build:
        assert_same(build, records_demo.sql, *SOFA)
        assert_rows_add_up(build)
        assert build.count("sepsis3") == build.read("definition_differences")["n_sepsis"].count() == 0
        known = records_demo.sql("from covariate_values")
        assert len(known.merge(build.read("covariate_values"))) == len(known) > 0
        died = pd.read_csv(synthetic_records / "hosp" / "admissions.csv")["hospital_expire_flag"]
        statuses = build.read("stays").sort_values("stay_id")["outcome_status"]
        assert statuses.tolist() == died.map({1: "event", 0: "competing"}).tolist()


def test_own_tables(records_demo, synthetic_records, tmp_path):
    records = as_tables(synthetic_records, records_demo.sql("from ventilation_episodes"), tmp_path / "export")
    records |= {"time_zero": "sepsis_onset", "follow_up_days": 365}
    study = {"records": records, "markers": ["sofa", "creatinine", "map"], **DEATH}
    with staged(write_yaml(tmp_path / "study.yml", study)) as build:
        values = "select stay_id, marker, value from marker_values where marker in ('sofa', 'creatinine', 'map')"
        assert_same(build, records_demo.sql, *SOFA, ONSETS, OUTCOMES, f"{values} order by all")
        assert_rows_add_up(build)


@needs_real_cohorts
def test_the_real_records_as_own_tables(tmp_path):
    """By the published definitions: own tables cannot file a result under no admission, which mimic-code ignores."""
    study = {"records": {"format": "mimic_iv", "path": str(MIMIC)}, "analyses": []}
    with staged(write_yaml(tmp_path / "study.yml", study)) as build:
        expected = {query: build.query(query) for query in (*SOFA, ONSETS)}
        study["records"] = as_tables(MIMIC, build.read("ventilation_episodes"), tmp_path / "export")
    with staged(write_yaml(tmp_path / "study.yml", study)) as build:
        assert_same(build, expected.get, *expected)


@needs_real_cohorts
def test_the_real_meds_copy(mimic_out, tmp_path):
    records = {"format": "meds", "path": str(SHARED / "data" / "meds_demo"), "definitions": "mimic_code"}
    study = {"records": records, "analyses": [], "outcome": {"derived": "hospital_death"}}
    with staged(write_yaml(tmp_path / "study.yml", study)) as build:
        assert_same(build, Warehouse(mimic_out).sql, *SOFA)
        assert_rows_add_up(build)
        deaths = f"""
            select stay_id::text as stay_id from '{MIMIC}/icu/icustays.csv.gz'
            join '{MIMIC}/hosp/admissions.csv.gz' using (hadm_id) where hospital_expire_flag = 1 order by 1
        """
        found = build.query("select stay_id from core_outcomes where status = 'event' order by 1")
        assert found["stay_id"].tolist() == duckdb.sql(deaths).df()["stay_id"].tolist()
