"""Whole studies of records: their outcomes, their faults and their frozen models."""

import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.expectations.input_gate import INPUT_GATE
from tests.support.cohorts import needs_real_cohorts
from tests.support.commands import sepsimart
from tests.support.gates import run_check
from tests.support.pages import write_files
from tests.support.records import as_tables, mimic_tables, write_yaml
from tests.support.studies import staged

pytestmark = pytest.mark.slow


@needs_real_cohorts
def test_the_example_for_mimic_iv(mimic_out):
    warehouse = Warehouse(mimic_out)
    counts = "select count(bei), sum(outcome) from stays join index_scores using (stay_id)"
    assert warehouse.sql(counts).to_numpy().tolist() == [[62, 24]]
    assert warehouse.sql("select sum(n_rows) from row_accounting where source = 'chartevents'").iloc[0, 0] == 668_862


def test_the_demo_counts_from_the_onset(records_demo, synthetic_records):
    raw = mimic_tables(synthetic_records)
    raw.register("onsets", records_demo.sql("select stay_id::int as stay_id, onset_at from sepsis3"))
    expected = raw.sql(
        """
        select stay_id::text as stay_id, coalesce(dod - onset_at::date <= 90, false)::int as outcome,
            coalesce(dod, dischtime::date + 365) - onset_at::date as follow_up_days,
            (
                select max(valuenum) from labevents
                where labevents.subject_id = icustays.subject_id and itemid = 50813
                    and charttime >= onset_at and charttime < onset_at + interval 24 hours
            ) as lactate
        from onsets join icustays using (stay_id) join admissions using (subject_id) join patients using (subject_id)
        order by 1
        """
    ).df()
    found = records_demo.sql(
        """
        select stay_id, outcome, follow_up_days, value as lactate
        from stays left join (from marker_values where marker = 'lactate') using (stay_id) order by 1
        """
    )
    assert len(found) > 60
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize(("outcome", "event_at"), [("sepsis3", "onset_at"), ("septic_shock", "shock_at")])
def test_nothing_from_after_the_window_predicts_sepsis(synthetic_records, tmp_path, outcome, event_at):
    study = {
        "records": {"format": "mimic_iv", "path": str(synthetic_records)},
        "outcome": {"derived": outcome},
        "markers": ["sofa", "sofa_renal", "gcs", "pf_ratio"],
        "gates": {"confirmed_predictors": ["sofa", "sofa_renal"]},
    }
    with staged(write_yaml(tmp_path / "study.yml", study)) as build:
        statuses = build.query(
            f"""
            select distinct outcome_status, {event_at} < time_zero + interval 24 hours as is_early
            from stays left join sepsis3 using (stay_id) order by 1
            """
        )
        assert statuses.astype(str).fillna("<NA>").to_numpy().tolist() == [
            ["competing", "<NA>"],
            ["ended_in_window", "True"],
            ["event", "False"],
        ]
        in_window = """
            select stay_id, max(sofa) as sofa, max(renal) as sofa_renal
            from int_record_known_sofa join stays using (stay_id)
            where ends_at < time_zero + interval 24 hours group by 1 order by 1
        """
        markers = build.read("marker_values").pivot_table(index="stay_id", columns="marker", values="value")
        expected = build.query(in_window).set_index("stay_id")
        assert markers[["sofa", "sofa_renal"]].to_numpy().tolist() == expected.to_numpy().tolist()
        assert markers["gcs"].dropna().between(3, 15).all()
        assert markers[["gcs", "pf_ratio"]].count().min() > 50


def test_faults_in_own_tables_are_explained(tmp_path):
    write_files("how-to/own-hospital.md", tmp_path)
    for name, old, new in (
        ("stays", ",80\n", ",\n"),
        ("readings", "µmol/L\nA1,2025-03-01 09:10,BILI,14,µmol/L", "µmol/L\nA1,2025-03-01 09:10,BILI,1400,mg/dL"),
        ("cultures", "A1,", "B7,"),
        ("antibiotics", "2025-03-01", "01/03/2025"),
    ):
        file = tmp_path / "export" / f"{name}.csv"
        file.write_text(file.read_text().replace(old, new))
    with (tmp_path / "study.yml").open("a") as file:
        file.write("cohort: [{sepsis3: true}]\n")
    with staged(tmp_path / "study.yml") as build:
        message = str(INPUT_GATE.run(build).error)
        assert run_check(INPUT_GATE, "rows_reconcile", build).error is None
    for words in (
        "infusions.csv, from row 2: 100% of the rows of norepinephrine",
        "`records.stays.weight`",
        "Check its unit under `records.concepts.bilirubin`",
        "Set `records.antibiotics.date_format`",
        "no usable rows of cultures, so they cannot give suspected_infections or sepsis3",
    ):
        assert words in message
    assert [value for value in ("A1", "B7", "1400") if value in message] == []


def test_a_frozen_model_scores_records_of_another_format(records_out, records_demo, synthetic_records, tmp_path):
    assert sepsimart("freeze", tmp_path / "model.json", "--out", records_out).status == 0
    records = as_tables(synthetic_records, records_demo.sql("from ventilation_episodes"), tmp_path / "export")
    file = write_yaml(tmp_path / "study.yml", {"records": records, "model": "model.json"})
    finished = sepsimart("run", file, "--out", tmp_path / "out")
    assert finished.status == 0, finished.err
    scored = Warehouse(tmp_path / "out")
    sofa = "select stay_id, value from marker_values where marker = 'sofa' order by 1"
    pd.testing.assert_frame_equal(scored.sql(sofa), records_demo.sql(sofa))
    assert len(scored.sql("from scores where scorer = 'bei'")) > 60

    write_yaml(file, {"records": records | {"time_zero": "icu_admission"}, "model": "model.json"})
    assert "the model was fitted with sepsis_onset" in sepsimart("check", file, "--out", tmp_path / "out").err
