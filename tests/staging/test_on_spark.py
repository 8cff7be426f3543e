"""Spark reads each odd file and cell as DuckDB does."""

import unicodedata

import pandas as pd
import pytest

from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.definitions.graph import LANDING
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.study.sources import Source
from sepsimart.python_assets.study_file import load_study
from tests.spark.test_engine import needs_spark
from tests.staging import test_cells, test_dates
from tests.support.studies import staged, write_study

pytestmark = [needs_spark, pytest.mark.slow]
COMPARED = ["stg_values", "stg_timestamps", "stg_files__stays", "stg_files__readings", "stg_far_readings"]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def odd_study(folder):
    columns = [
        pd.DataFrame({column: text} for column, text in test_cells.CELLS),
        pd.DataFrame({"start": ["2021-03-27 16:00", *test_dates.SPELLINGS, *list(test_dates.IN_WORDS)[::7]]}),
        pd.DataFrame(test_dates.PAIRS, columns=["death", "death_time", "_"]),
        pd.DataFrame(test_dates.SHARES_OF_A_DAY, columns=["seen", "seen_time", "__"]),
    ]
    columns.append(pd.DataFrame({"il8": ["0.2904761904761905", "0.5714285714285714"]}))
    stays = pd.concat(columns, axis=1).assign(id=lambda rows: 100_000 + rows.index)
    readings = pd.DataFrame(
        {
            "id": ["1e+05", None, "100001"],
            "day": ["28. Mär 2021", "28. Mär 2021", "3 févr. 2021"],
            "time": ["01:30", "16:30", None],
            "Prüfung": "Größe",
            "value": [170, 171.5, 180],
        }
    )
    readings = pd.concat([readings, readings.assign(Prüfung="Urin").iloc[[0, 0, 2, 2]]], ignore_index=True)
    readings.map(lambda cell: decomposed(cell) if isinstance(cell, str) else cell).rename(
        columns=decomposed
    ).to_parquet(folder / "labs.parquet")
    return write_study(
        folder,
        stays,
        stays={"time_zero": "start", "timezone": "Europe/Berlin", "missing": ["999", "1900-01-01"], "fill_down": True},
        measurements={"path": "labs.parquet", "id": "id", "time": ["day", "time"], "fill_down": True}
        | {"code": "Prüfung", "value": "value"},
        outcome={"event_date": ["death", "death_time"], "last_contact": ["seen", "seen_time"]},
        # In pg/mL these lie on a tie at 12 decimals, which the engines' own round() settle differently.
        markers=test_cells.MARKERS | {"il8": {"column": "il8", "unit": "ng/mL"}, "urine_output": {"codes": ["Urin"]}},
        covariates={"height": {"codes": ["Größe"]}, "age": {"column": "age"}, "risk": {"column": "risk"}},
    )


def test_odd_cells_and_files(tmp_path):
    from sepsimart.orchestration.spark.engine import open_engine
    from sepsimart.orchestration.spark.landing import SparkLanding

    study = odd_study(tmp_path)
    with staged(study) as database:
        expected = {name: database.connection.sql(f"from {name}").fetchall() for name in COMPARED}
        assert database.query("select hours from core_observations where concept = 'height'")["hours"].max() > 23.4
    with (
        open_draft(load_study(study), tmp_path / "out") as draft,
        open_engine(draft.database.connection, draft.database.folder, "local[1]") as draft.spark,
    ):
        draft.spark.spark.conf.set("spark.sql.shuffle.partitions", "1")
        draft.database.run(LANDING, draft=draft)
        project = dbt_project(draft.study)
        models = [name for name in project.tables if name.startswith("stg_")]
        draft.spark.build(project, ["marker_catalogue", "marker_units", "marker_derivations", *models])
        for name, rows in expected.items():
            assert set(map(tuple, draft.spark.spark.table(f"{draft.spark.schema}.{name}").collect())) == set(rows), name

        local = DuckDBLanding(draft.database.connection, tmp_path, tmp_path)
        landing = SparkLanding(draft.spark.spark, draft.spark.schema, local)
        for name in ("_labs.parquet", ".labs.parquet", "plain.parquet"):
            pd.DataFrame({decomposed("Größe"): [decomposed("Süd"), "Nord"], "n": 1}).to_parquet(tmp_path / name)
            table = landing.read(Source(path=name), ["Größe"], "odd")
            assert landing.rows(f"select c0 from {table.relation} order by row_number") == [("Süd",), ("Nord",)]
