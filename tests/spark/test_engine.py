"""The same study on Spark, with two real executors, and on DuckDB."""

import os
import shutil
import subprocess
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import yaml

from sepsimart import InputError
from sepsimart.orchestration.definitions.graph import study_steps
from sepsimart.python_assets.inputs.independence import refuse_repeated_people
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.commands import SEPSIMART
from tests.support.studies import plain_stays, staged, write_study
from tests.support.warehouses import assert_same_tables

needs_spark = pytest.mark.skipif(
    not (find_spec("pyspark") and shutil.which("java")) and not os.environ.get("CI"), reason="needs Java and pyspark"
)
MESSY = ["<0.5", "2,5", "haemolysed", "9999", "NA", " 3.1 ", "02-May", "≥ 12", "27 mg/dL", "1,250", "−1"]


def messy_study(folder):
    """Stays in a CSV with dates as people type them, and long readings in two Parquet files."""
    rng = np.random.default_rng(5)
    stays = plain_stays(150)[["id", "died", "gcs"]].astype(object).assign(person=rng.integers(0, 120, 150))
    start = pd.Timestamp("2025-01-13 08:30") + pd.to_timedelta(rng.integers(0, 5000, 150), "h")
    end = start + pd.to_timedelta(np.where(stays["died"], rng.integers(0, 30, 150), rng.integers(25, 60, 150)), "D")
    stays = stays.assign(
        start=start.strftime("%d/%m/%Y %I:%M %p"), end=end.strftime("%d-%b-%Y"), sex=rng.choice(["F", "f ", "M"], 150)
    )
    stays.loc[3, "gcs"] = "3T"
    typical = {
        "lact": (2, "mmol/L"),
        "crea": (1.1, "MG/DL"),
        "temp": (99, "°F"),
        "pao2": (12, "kPa"),
        "fio2": (40, "%"),
        "other": (1, ""),
    }
    stay, code = rng.integers(0, 150, 6000), rng.choice(list(typical), 6000)
    spread = np.where(code == "temp", 0.02, 0.2) * rng.normal(stays["died"].to_numpy(float)[stay] / 2)
    readings = pd.DataFrame(
        {
            "id": stays["id"].to_numpy()[stay],
            "taken": start[stay] + pd.to_timedelta(rng.integers(-60, 1600, 6000), "min"),
            "code": code,
            "the.value": (np.array([typical[c][0] for c in code]) * np.exp(spread)).round(2).astype(str),
            "unit": [typical[c][1] for c in code],
        }
    )
    readings.loc[readings.index[code == "lact"][: len(MESSY)], "the.value"] = MESSY
    readings = readings.assign(version=1, status=rng.choice(["final", "Final", "preliminary"], 6000))
    readings.loc[:500, "status"] = "final"  # the messy cells are among these
    readings = pd.concat([readings, readings[-200:].assign(version=2)])
    stays.loc[4, "gcs"] = 99
    visits = [stays.assign(visit="first", died=None), stays[["id", "died", "end"]].assign(visit="last")]
    folder.mkdir(parents=True, exist_ok=True)
    for number, part in enumerate((readings[:2500], readings[2500:])):
        part.to_parquet(folder / f"part {number}.parquet", index=False)
    return write_study(
        folder,
        pd.concat([*visits, visits[0][:1]]),
        stays={"patient": "person", "time_zero": "start", "visit": "visit", "at": "first"},
        cohort=[
            {"name": "Not comatose", "variable": "gcs", "at_least": 12},
            {"name": "First stay", "first_stay": True},
            {"name": "Sex known", "column": "sex", "in": ["f", "m"]},
        ],
        measurements={
            "path": "*.parquet",
            "id": "id",
            "code": "code",
            "value": "the.value",
            "unit": "unit",
            "time": "taken",
            "decimal": "point",
            "entered": "version",
            "keep": {"status": ["final"]},
        },
        outcome={
            "column": "died",
            "positive": [1],
            "negative": [0],
            "last_contact": "end",
            "horizon_days": 28,
            "at": "last",
        },
        markers={
            "lactate_change": {"of": "lactate", "take": "change"},
            "lactate_mean": {"of": "lactate", "take": "mean"},
            "gcs": {"column": "gcs"},
            "lactate": {"codes": ["lact"]},
            "creatinine": {"codes": ["crea"], "take": "median"},
            "temperature": {"codes": ["temp"]},
            "pao2": {"codes": ["pao2"], "take": "last"},
            "fio2": {"codes": ["fio2"], "panel": False},
            "pf_ratio": {"derived": True},
        },
        covariates={"sex": {"column": "sex", "type": "category"}},
        validation={"bootstrap": 50},
        analyses=["index", "survival", "course"],
    )


@needs_spark
@pytest.mark.slow
def test_every_published_number_agrees_with_duckdb(run_once, tmp_path):
    on_duckdb = run_once("messy", messy_study)
    study, out = on_duckdb.parent / "input" / "study.yml", tmp_path / "out"
    # In a process of its own, since a process starts Java only once.
    command = [*SEPSIMART, "run", study, "--out", out, "--engine", "spark", "--master", "local-cluster[2,1,1024]"]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    assert "outside the plausible range" in finished.stdout
    assert_same_tables(on_duckdb, out)
    assert {path.name for path in out.iterdir()} <= {
        ".lock",
        ".sepsimart-cache",
        "last_attempt",
        "warehouse.duckdb",
        "releases",
        "refresh_attempts.jsonl",
    }


@needs_spark
@pytest.mark.slow
def test_a_wide_catalogue_table_lands_as_text(tmp_path):
    from sepsimart.orchestration.definitions.graph import LANDING
    from sepsimart.orchestration.releases.draft import open_draft
    from sepsimart.orchestration.spark.engine import open_engine
    from sepsimart.orchestration.spark.landing import SparkLanding
    from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
    from sepsimart.python_assets.study.sources import Source

    readings = pd.DataFrame({"id": ["stay00001"] * 3, "hours": [1, 2.5, 3], "hr": [80, None, 90.5], "note": "unmapped"})
    keys = {"measurements": {"hours": "hours"}, "markers": {"heart_rate": {"codes": ["HR"]}}}
    study = write_study(tmp_path, plain_stays(), readings, **keys)
    content = yaml.safe_load(study.read_text())
    content["measurements"] |= {"path": "spark-catalogue", "table": "ward.vitals"}
    study.write_text(yaml.safe_dump(content))
    with (
        open_draft(load_study(study), tmp_path / "out") as build,
        open_engine(build.database.connection, build.database.folder, "local[1]") as build.spark,
    ):
        spark = build.spark.spark
        spark.sql("create database ward")
        spark.createDataFrame(readings).write.saveAsTable("ward.vitals")
        build.database.run(LANDING, draft=build)
        landed = sorted(
            (row.raw_value, row.raw_time) for row in spark.table(f"{build.spark.schema}.raw_readings").collect()
        )
        assert landed == [("80", "1"), ("90.5", "3")]
        assert build.database.query(
            "select n_read, n_blank from raw_sources where source = 'measurements'"
        ).to_numpy().tolist() == [[3, 1]]
        assert len(build.input_digest) == 64
        spark.createDataFrame(plain_stays().assign(mrn=np.arange(80) // 2)).write.saveAsTable("ward.stays")
        content["stays"] |= {"path": "spark-catalogue", "table": "ward.stays"}
        study.write_text(yaml.safe_dump(content))
        readmitted, landing = load_study(study), SparkLanding(spark, build.spark.schema, None)
        with pytest.raises(InputError, match="'mrn' has 40 values in 80 rows"):
            refuse_repeated_people(readmitted, landing, landing.column_names(readmitted.stays))
        at = pd.to_datetime(["2025-01-01 10:00", None])
        typed = pd.DataFrame({"ph": [7.345, 7.35], "naive": at, "utc": at.tz_localize("UTC")})
        typed.to_parquet(tmp_path / "typed.parquet")
        landing = SparkLanding(spark, build.spark.schema, DuckDBLanding(build.database.connection, tmp_path, tmp_path))
        table = landing.read(Source(path="typed.parquet"), list(typed), "typed")
        assert landing.rows(f"select c0, c1, c2 from {table.relation} order by row_number") == [
            ("7.3450", "2025-01-01 10:00:00", "2025-01-01 10:00:00+00:00"),
            ("7.35", None, None),
        ]


def test_a_catalogue_table_needs_the_spark_engine(tmp_path):
    study = write_study(tmp_path, plain_stays(), stays={"path": "spark-catalogue", "table": "ward.stays"})
    with pytest.raises(InputError, match="--engine spark"), staged(study):
        pass


def test_what_a_step_reads_comes_back_from_spark(tmp_path):
    studies = [load_study(write_demo(name, tmp_path / name)) for name in ("index", "admission")]
    read = {table for study in studies for step in study_steps(study) for table in step.reads}
    assert [table for table in read if not declared_tables()[table].reaches_python] == []
