"""Rewrites records in MIMIC-IV's layout as MEDS, or as a hospital's own tables in SI units."""

import duckdb
import yaml

_NUMBERS = {
    "heart_rate": ([220045], 1, "/min"),
    "map": ([220052, 220181, 225312], 1, "mmHg"),
    "platelets": ([51265], 1, "10^9/L"),
    "bilirubin": ([50885], 17.1, "umol/L"),
    "creatinine": ([50912], 88.42, "umol/L"),
    "lactate": ([50813], 1, "mmol/L"),
    "pao2": ([50821], 1 / 7.50062, "kPa"),
    "fio2": ([223835], 0.01, "fraction"),
    "gas_fio2": ([50816], 0.01, "fraction"),
    "gcs_eye": ([220739], 1, "points"),
    "gcs_verbal": ([223900], 1, "points"),
    "gcs_motor": ([223901], 1, "points"),
    "urine_output": ([*range(226557, 226562), *range(226563, 226566), 226567, 226584, 227489], 0.001, "L"),
    "urine_irrigant": ([227488], 0.001, "L"),
}
_DRUGS = {221906: "norepinephrine", 221289: "epinephrine", 221662: "dopamine", 221653: "dobutamine"}


def write_yaml(file, study):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump({"name": "test"} | study), encoding="utf-8")
    return file


def mimic_tables(folder):
    connection = duckdb.connect()
    for file in folder.glob("*/*.csv*"):
        table = f"read_csv('{file}', quote = '\"', escape = '\"', sample_size = -1)"
        connection.execute(f"create table {file.name.split('.')[0]} as from {table}")
    return connection


def as_meds(mimic, folder):
    (folder / "data" / "train").mkdir(parents=True)
    (folder / "metadata").mkdir()
    reading = """
        select subject_id, hadm_id, charttime as time, concat('{}//', itemid, '//', coalesce(valueuom, 'UNK')) as code
    """
    parts = (
        f"{reading.format('LAB')}, valuenum as number, value as text_value, stay_id from chartevents",
        f"{reading.format('LAB')}, valuenum as number, value as text_value from labevents",
        f"{reading.format('SUBJECT_FLUID_OUTPUT')}, value as number, stay_id from outputevents",
        """
        select subject_id, hadm_id, stay_id, unnest([starttime, endtime]) as time, rowid as order_id, rate as number,
            unnest(['INFUSION_START//', 'INFUSION_END//']) || itemid as code, rateuom as unit
        from inputevents
        """,
        """
        select subject_id, hadm_id, stay_id, unnest([intime, outtime]) as time,
            unnest(['ICU_ADMISSION//Unit', 'ICU_DISCHARGE//Unit']) as code
        from icustays
        """,
        """
        select subject_id, hadm_id, dischtime as time,
            'HOSPITAL_DISCHARGE//' || if(hospital_expire_flag = 1, 'DIED', 'HOME') as code
        from admissions
        """,
        "select subject_id, 'GENDER//' || gender as code from patients",
        "select subject_id, 'MEDS_BIRTH' as code, make_date(anchor_year - anchor_age, 1, 1) as time from patients",
        """
        select subject_id, 'MEDS_DEATH' as code, coalesce(deathtime, dod) as time
        from patients join admissions using (subject_id) where dod is not null
        """,
    )
    events = " union all by name ".join(f"({part})" for part in parts)
    mimic_tables(mimic).sql(
        f"select * exclude (number, stay_id), number::float as numeric_value, stay_id as icustay_id from ({events})"
    ).write_parquet(str(folder / "data" / "train" / "0.parquet"))
    return {"format": "meds", "path": str(folder)}


def as_tables(mimic, ventilation_episodes, folder):
    """Dates are written day first, and drug rates in mg/h. The episodes are those of a run on `mimic`."""
    folder.mkdir(parents=True)
    connection = mimic_tables(mimic)
    connection.register("episodes", ventilation_episodes)
    connection.execute("create table items (itemid int, code text, factor double, unit text)")
    for name, (items, factor, unit) in (_NUMBERS | {name: ([item], 1, "") for item, name in _DRUGS.items()}).items():
        connection.executemany("insert into items values (?, ?, ?, ?)", [(item, name, factor, unit) for item in items])
    queries = {
        "stays": """
            select stay_id, subject_id, hadm_id, intime, outtime, dischtime, coalesce(deathtime, dod) as died,
                anchor_age + year(intime) - anchor_year as age, gender as sex
            from icustays join admissions using (subject_id, hadm_id) join patients using (subject_id)
        """,
        "readings": """
            select stay_id, charttime, code, unit, valuenum * if(code like '%fio2' and valuenum <= 1, 1, factor) as si,
                if(value = 'No Response-ETT', 'ETT', si::text) as result
            from (
                select stay_id, charttime, itemid, value, valuenum from chartevents
                union all select stay_id, charttime, itemid, null, value from outputevents
                union all
                select stay_id, charttime, itemid, null, valuenum from labevents join icustays using (subject_id)
                where itemid not in (50821, 50816)
                    or specimen_id in (select specimen_id from labevents where itemid = 52033 and value = 'ART.')
            ) join items using (itemid)
        """,
        "infusions": """
            select stay_id, starttime, endtime, code, rate * patientweight * 60 / 1000 as rate, patientweight
            from inputevents join items using (itemid)
        """,
        "ventilation": "select stay_id, started_at, ended_at, support from episodes",
        "antibiotics": """
            select stay_id, starttime, drug, route from prescriptions join icustays using (subject_id, hadm_id)
            where drug_type <> 'BASE' and starttime is not null
        """,
        "cultures": """
            select distinct stay_id, coalesce(charttime, chartdate) as taken, spec_type_desc
            from microbiologyevents join icustays using (subject_id)
        """,
    }
    for name, query in queries.items():
        connection.sql(query).write_csv(str(folder / f"{name}.csv"), timestamp_format="%d.%m.%Y %H:%M:%S")
    used = {
        code
        for name in ("readings", "infusions")
        for (code,) in connection.sql(queries[name]).select("code").fetchall()
    }
    concepts = {code: {"codes": [code]} | ({"unit": "mg/h"} if code in _DRUGS.values() else {}) for code in used}
    supports = {"invasive", "noninvasive"} & set(ventilation_episodes["support"])
    tables = {
        "stays": {"patient": "subject_id", "admission": "hadm_id", "admitted_at": "intime", "discharged_at": "outtime"}
        | {"left_hospital_at": "dischtime", "died_at": "died"},
        "readings": {"time": "charttime", "code": "code", "value": "result", "unit": "unit", "decimal": "point"},
        "infusions": {
            "start": "starttime",
            "end": "endtime",
            "code": "code",
            "rate": "rate",
            "weight": "patientweight",
        },
        "ventilation": {"start": "started_at", "end": "ended_at", "code": "support"},
        "antibiotics": {"start": "starttime", "drug": "drug", "route": "route", "has_other_drugs": True},
        "cultures": {"time": "taken", "specimen": "spec_type_desc"},
    }
    return {
        "format": "tables",
        "path": str(folder),
        "concepts": concepts | {f"{support}_ventilation": {"codes": [support]} for support in supports},
        **{name: {"path": f"{name}.csv", "id": "stay_id"} | columns for name, columns in tables.items()},
    }
