"""The clinical tables of the MIMIC-IV demo against the output of mimic-code."""

from contextlib import ExitStack

import duckdb
import pytest

from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.records import write_yaml
from tests.support.studies import staged

pytestmark = [needs_real_cohorts, pytest.mark.slow]

DEMO, REFERENCE = SHARED / "data" / "mimic_raw", SHARED / "reference" / "sepsis3"
ORGANS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")
OR_ZERO = ", ".join(f"coalesce({organ}, 0)" for organ in ORGANS)
IDS = ("subject_id", "hadm_id", "stay_id", "specimen_id")
TOP_ID, DAYS_BACK = 10**9, 73_001  # the calendar moves to both sides of 1970


def write_disguised(folder):
    """The demo as Parquet, with its rows shuffled, the order of its ids reversed, and another calendar."""
    with duckdb.connect() as connection:
        for file in DEMO.glob("*/*.csv.gz"):
            rows = connection.read_csv(str(file), sample_size=-1, quotechar='"', escapechar='"')
            columns = []
            for name, kind in zip(rows.columns, map(str, rows.types), strict=True):
                moved = f"{name} - interval {DAYS_BACK} days" if kind in ("TIMESTAMP", "DATE") else name
                other = {"anchor_year": "anchor_year - 200"} | dict.fromkeys(IDS, f"{TOP_ID} - {name}")
                columns.append(f"{other.get(name, moved)} as {name}")
            target = folder / file.parent.name / file.name.replace(".csv.gz", ".parquet")
            target.parent.mkdir(parents=True, exist_ok=True)
            rows.order("hash(*columns(*))").project(", ".join(columns)).write_parquet(str(target))
    records = {"format": "mimic_iv", "definitions": "mimic_code"}
    return write_yaml(folder / "study.yml", {"records": records, "analyses": []})


@pytest.fixture(scope="module", params=["as published", "disguised"])
def derived(request, mimic_out, tmp_path_factory):
    """The tables, with macros `id` and `moment` that give the demo's own ids and times."""
    with ExitStack() as stack:
        if request.param == "disguised":
            connection = stack.enter_context(staged(write_disguised(tmp_path_factory.mktemp("disguised")))).connection
            to_id, days = f"{TOP_ID} - x::bigint", DAYS_BACK
        else:
            connection = stack.enter_context(duckdb.connect())
            connection.execute(f"attach '{mimic_out / 'warehouse.duckdb'}' as derived (read_only); use derived")
            to_id, days = "x::bigint", 0
        connection.execute(f"create temp macro id(x) as {to_id}")
        connection.execute(f"create temp macro moment(x) as x + interval {days} days")
        yield connection


def assert_equal(connection, ours, theirs, file, n_rows):
    expected = connection.execute(f"select {theirs} from '{REFERENCE / file}' order by all").fetchall()
    assert len(expected) == n_rows
    assert connection.execute(f"{ours} order by all").fetchall() == expected


def test_every_hour(derived):
    ours = f"select id(stay_id), hour, moment(ends_at), {OR_ZERO}, sofa from sofa_hourly"
    theirs = f"stay_id, hr, endtime, {', '.join(f'{organ}_24hours' for organ in ORGANS)}, sofa_24hours"
    assert_equal(derived, ours, theirs, "sofa_hourly.csv.gz", 12_255)


def test_an_organ_is_empty_exactly_where_24_hours_have_no_reading(derived):
    measured = ", ".join(f"max({organ}) over last_day as {organ}" for organ in ORGANS)
    expected = derived.execute(
        f"""
        select stay_id, hr, {measured} from '{REFERENCE / "sofa_hourly.csv.gz"}'
        window last_day as (partition by stay_id order by hr rows 23 preceding) qualify hr >= 23 order by all
        """
    ).fetchall()
    ours = f"select id(stay_id), hour, {', '.join(ORGANS)}, n_organs_measured from sofa_hourly where hour >= 23"
    assert derived.execute(f"{ours} order by all").fetchall() == [(*row, 6 - row.count(None)) for row in expected]


def test_every_first_day(derived):
    scores = f"{', '.join(ORGANS)}, sofa"
    ours = f"select id(stay_id), {scores} from sofa_first_day"
    assert_equal(derived, ours, f"stay_id, {scores}", "first_day_sofa.csv", 140)


def test_every_antibiotic(derived):
    ours = """
        select id(patient_id), order_number, id(stay_id), antibiotic, moment(antibiotic_at), moment(culture_at),
            moment(suspected_at), specimen, is_positive::integer
        from suspected_infections"""
    theirs = """subject_id, ab_id, stay_id, trim(antibiotic), antibiotic_time, culture_time, suspected_infection_time,
        specimen, positive_culture"""
    assert_equal(derived, ours, theirs, "suspicion_of_infection.csv", 903)


def test_every_septic_stay(derived):
    times = "moment(antibiotic_at), moment(culture_at), moment(onset_at), moment(sofa_at)"
    ours = f"select id(stay_id), {times}, sofa, {OR_ZERO} from sepsis3"
    assert_equal(derived, ours, "* exclude (subject_id, sepsis3)", "sepsis3.csv", 62)
    assert derived.execute("select count(*) from sepsis3 where has_shock").fetchall() == [(27,)]


def test_each_rule_moves_the_stays_that_it_does_when_changed_in_mimic_code(derived):
    counts = "select rule, n_hourly_changed, n_first_day_changed, n_sepsis from definition_differences"
    assert derived.execute(f"{counts} where rule <> 'published' order by position").fetchall() == [
        ("ventilated_first_day", 0, 21, 62),
        ("device_without_flow", 5, 2, 62),
        ("noninvasive_support", 1, 0, 62),
        ("drug_for_an_hour", 2, 0, 62),
        ("labs_of_patient", 30, 0, 63),
        ("urine_of_whole_day", 0, 4, 62),
        ("body_fluid_cultures", 0, 0, 53),
        ("systemic_antibiotics", 0, 0, 62),
        ("antibiotic_outside_icu", 0, 0, 74),
    ]
