"""The models of records give the same on Spark. Their inputs are copied from DuckDB: other tests cover those."""

import pandas as pd
import pytest

from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.python_assets.inputs.synthetic.records import write_records
from tests.clinical.test_models import CLINICAL
from tests.spark.test_engine import needs_spark
from tests.support.records import write_yaml
from tests.support.studies import staged

pytestmark = [needs_spark, pytest.mark.slow]
COMPARED = [*CLINICAL, "int_record_readings", "int_record_outcomes", "int_record_counts"]


def in_order(table):
    rows = table.to_pandas()
    return rows.loc[rows.round(9).sort_values(list(rows)).index].reset_index(drop=True)


def test_spark_gives_the_same(tmp_path):
    from sepsimart.orchestration.spark.engine import open_engine

    write_records(tmp_path, n_patients=25)
    study = {
        "records": {"format": "mimic_iv", "time_zero": "sepsis_onset"},
        "outcome": {"derived": "death"},
        "markers": ["sofa", "gcs", "pf_ratio", "pao2", "creatinine"],
        "covariates": ["age", "sex"],
    }
    with (
        staged(write_yaml(tmp_path / "study.yml", study)) as build,
        open_engine(build.connection, build.folder, "local[1]") as engine,
    ):
        engine.spark.conf.set("spark.sql.shuffle.partitions", "1")
        engine.spark.conf.set("spark.sql.codegen.wholeStage", "false")
        project = dbt_project(build.study)
        names = [name for name, node in project.tables.items() if {"records", "clinical"} & set(node["fqn"])]
        for given in {parent for name in names for parent in project.parents[name]} - set(names):
            build.connection.table(given).write_parquet(file := str(tmp_path / f"{given}.copy"))
            engine.spark.read.parquet(file).write.saveAsTable(f"{engine.schema}.{given}")
        project.build(names, build.folder, engine.schema)
        for name in COMPARED:
            expected = in_order(build.connection.table(name).to_arrow_table())
            assert len(expected), name
            found = in_order(engine.spark.table(f"{engine.schema}.{name}").toArrow())
            pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-9, obj=name)
