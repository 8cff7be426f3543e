"""Readings: their window, their units, which one is taken, and what is derived from them."""

import pytest

from tests.support.studies import staged, write_study

STAYS = """
    id,died,name
    00123,0,Synthetic Name
    123,1,Synthetic Name
    7,0,Synthetic Name
"""
READINGS = """
    id,hours,code,value,unit
    123,-0.5,lact,30,mmol/L
    123,0,lact,2,mmol/L
    123,23:59,LACT,36.032,MG/DL
    123,24,lact,20,mmol/L
    123,3,lact,9999,mmol/L
    123,4,lact,25,furlongs
    123,,lact,26,mmol/L
    123,120,lact,1.5,mmol/L
    00123,1,lact,1,
    00123,1,lact,NA,
    999,1,lact,5,mmol/L
    123,1,other,5,
    123,2,na,130,mEq/L
    123,1,na,150,
    7.0,1,na,150,
    7,1,na,130,
    123,1,bun,28.01,mg/dL
    7,1,bun,60.06,mg/dL urea
    00123,1,bun,10,mmol/L
    123,1,crea,100,µmol/L
    7,1,crea,1,mg/dL
    123,5,hr,90,
    123,1,hr,70,
    123,9,hr,80,
    123,7,hr,200,
    123,5,rr,20,
    123,1,rr,10,
    123,9,rr,15,
    123,1,gcs,bad,
    123,2,gcs,14,
    123,3,gcs,9,
    123,0,fio2,100,%
    123,5,pao2,60,mmHg
    123,6,fio2,50,%
    123,7,pao2,100,mmHg
    123,8,fio2,25,%
    123,8,pao2,10,kPa
    7,4:20,fio2,50,%
    7,8:20,pao2,80,mmHg
    123,1,ferr,300,ng/mL
    7,1,ferr,200,NG/ML
    7,2 h,ferr,250,
    00123,1,ferr,900,pmol/L
    123,1,sbp,120,
    123,1,dbp,60,
    123,2,sbp,60,
    123,3,dbp,30,
    7,1,neut,9,10^9/L
    7,1,lymph,<0.5,10^9/L
    123,1,neut,9,10^9/L
    123,1,lymph,0,10^9/L
"""
MARKERS = {
    "lactate": {"codes": ["lact"], "unit": "mmol/L"},
    "sodium": {"codes": ["na"]},
    "urea": {"codes": ["bun"], "unit": "mg/dL BUN"},
    "creatinine": {"codes": ["crea"]},
    "heart_rate": {"codes": ["hr"], "take": "median"},
    "resp_rate": {"codes": ["rr"], "take": "last"},
    "gcs": {"codes": ["gcs"], "take": "first"},
    "ferritin": {"codes": ["ferr"], "direction": "high_is_bad"},
    "pf_ratio": {"derived": True},
    "map": {"derived": True},
    "nlr": {"derived": True},
    **{name: {"codes": [name], "panel": False} for name in ("pao2", "fio2", "sbp", "dbp")},
    "neutrophils": {"codes": ["neut"], "panel": False},
    "lymphocytes": {"codes": ["lymph"], "panel": False},
}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    study = write_study(
        tmp_path_factory.mktemp("long"),
        STAYS,
        READINGS,
        markers=MARKERS,
        measurements={"code": "code", "value": "value", "unit": "unit", "hours": "hours"},
        kinetics={"window_hours": [96, 144]},
    )
    with staged(study) as build:
        yield build


def values_of(build, marker, table="marker_values"):
    return dict(build.query(f"select stay_id, value from {table} where marker = ?", [marker]).to_numpy())


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        pytest.param("lactate", {"123": 4, "00123": 1}, id="worst usable reading from hour 0 up to 24"),
        pytest.param("sodium", {"123": 150, "7": 130}, id="ties go to the earliest, then the lowest"),
        pytest.param("urea", {"123": 10, "7": 10, "00123": 10}, id="the study settles a bare mg/dL"),
        pytest.param("creatinine", {"123": 100, "7": 88.42}, id="each row by its own unit"),
        pytest.param("ferritin", {"123": 300, "7": 250}, id="units that cannot be converted are not pooled"),
        pytest.param("heart_rate", {"123": 85}, id="median"),
        pytest.param("resp_rate", {"123": 15}, id="last"),
        pytest.param("gcs", {"123": 14}, id="first usable"),
        pytest.param("pf_ratio", {"123": 200, "7": 160}, id="paired with the latest FiO2 within four hours"),
        pytest.param("map", {"123": 80}, id="pressures pair at the same time only"),
        pytest.param("nlr", {"7": 18}, id="no ratio to zero"),
        pytest.param("pao2", {}, id="an input stays out of the panel"),
    ],
)
def test_the_value_taken(build, marker, expected):
    assert values_of(build, marker) == expected


def test_a_bound_in_the_denominator_turns_round(build):
    assert build.query("select qualifier from marker_values where marker = 'nlr'")["qualifier"].tolist() == [">"]


def test_the_later_window_is_kept_apart(build):
    assert values_of(build, "lactate", "later_values") == {"123": 1.5}


def test_every_reading_is_accounted_for(build):
    fates = dict(build.query("select status, n_rows from row_accounting where source = 'measurements'").to_numpy())
    set_aside = dict.fromkeys(("implausible", "no_time", "unreadable", "missing"), 1)
    assert (
        fates
        == {"used": 41, "unknown_unit": 2, "outside_window": 2, "outside_cohort": 1, "unmapped_code": 1} | set_aside
    )
    assert sum(fates.values()) == len(READINGS.strip().splitlines()) - 1


def test_an_unmapped_column_is_never_copied(build):
    build.connection.execute("checkpoint")
    contents = b"".join(file.read_bytes() for file in build.folder.rglob("*") if file.is_file())
    assert b"furlongs" in contents
    assert b"Synthetic Name" not in contents


def test_a_wide_table_with_timestamps(tmp_path):
    stays = """
        id,died,admitted,ward
        a,0,31/12/2025 14:00,ICU
        b,0,1 Jan 2026 2:00 PM,icu
        c,0,,ICU
        d,0,31/12/2025 14:00,Other
    """
    readings = """
        id,taken,HR,Weight
        a,2025-12-31 13:59,200,
        a,2025-12-31T14:00:00,80,70
        a,2026-01-01 13:59:59,90,75
        a,2026-01-01 14:00,210,
        b,2026-01-01,100,
        b,46023,220,
        c,2026-01-01 10:00,100,
        d,2026-01-01 10:00,100,
    """
    study = write_study(
        tmp_path,
        stays,
        readings,
        stays={"time_zero": "admitted", "keep": {"ward": ["ICU"]}},
        measurements={"time": "taken"},
        markers={"heart_rate": {"codes": ["hr"]}},
        covariates={"weight": {"codes": ["Weight"]}},
    )
    with staged(study) as build:
        assert values_of(build, "heart_rate") == {"a": 90, "b": 100}
        assert build.query("select stay_id, value from covariate_values").to_numpy().tolist() == [["a", 70]]
        fates = dict(build.query("select status, n_rows from row_accounting where source <> 'stays'").to_numpy())
        assert fates == {"used": 5, "missing": 6, "outside_window": 3, "no_time": 1, "outside_cohort": 1}


def test_readings_that_are_all_at_midnight_have_dates_only(tmp_path):
    readings = """
        id,taken,sbp
        a,2025-12-30 00:00:00,60
        a,2025-12-31 00:00:00+01:00,120
        b,46022,90
        a,2026-01-01 00:00:00,70
    """
    study = write_study(
        tmp_path,
        "id,died,admitted,dbp\na,0,2025-12-31 14:00,60\nb,0,2025-12-31 14:00,60\n",
        readings,
        stays={"time_zero": "admitted"},
        measurements={"time": "taken"},
        markers={"sbp": {"codes": ["sbp"]}, "dbp": {"column": "dbp"}, "map": {"derived": True}},
    )
    with staged(study) as build:
        assert values_of(build, "sbp") == {"a": 120, "b": 90}
        assert values_of(build, "map") == {"a": 80, "b": 70}
