"""Runs a dbt stage in Spark: sends it the tables that Python wrote, and fetches those that Python reads."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import duckdb
import pyarrow as pa
from pyspark.sql import SparkSession

from sepsimart.orchestration.definitions.dbt_runner import DbtProject, Node, Outcome
from sepsimart.orchestration.spark.landing import SparkLanding
from sepsimart.orchestration.spark.session import spark_session
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.warehouse.tables import declared_tables

LANDED_IN_SPARK = ("raw_stays", "raw_stay_cells", "raw_readings")
_SPARK_TYPES = {"varchar": "string", "timestamp": "timestamp_ntz"}
_PARALLEL_TRANSFERS = 4


@dataclass
class SparkEngine:
    spark: SparkSession
    schema: str
    connection: duckdb.DuckDBPyConnection
    folder: Path
    sources: set[str] = field(default_factory=set)
    """The tables written by Python that Spark has."""

    def landing(self, local: DuckDBLanding) -> SparkLanding:
        for name in LANDED_IN_SPARK:
            self._create(name)
        return SparkLanding(self.spark, self.schema, local)

    def build(self, project: DbtProject, names: Sequence[str]) -> list[Outcome]:
        self._send_sources(project, [project.tables[name] for name in names])
        outcomes = project.build(names, self.folder, self.schema)
        with ThreadPoolExecutor(_PARALLEL_TRANSFERS) as pool:
            list(pool.map(self._fetch, [n for n in names if n in project.own or declared_tables()[n].reaches_python]))
        return outcomes

    def run_own_tests(self, project: DbtProject) -> list[Outcome]:
        self._send_sources(project, project.own_tests)
        return project.run_own_tests(self.folder, self.schema)

    def _send_sources(self, project: DbtProject, readers: Sequence[Node]) -> None:
        needed = {name for node in readers for name in project.reads(node)} - project.tables.keys() - self.sources
        with ThreadPoolExecutor(_PARALLEL_TRANSFERS) as pool:
            list(pool.map(self._send, sorted(needed)))

    def landed_digest(self) -> str:
        sums = [
            self.spark.sql(f"select sum(cast(xxhash64({cells}) as decimal(38))) from {self.schema}.{table}").collect()
            for table, cells in (
                ("raw_stays", "stay_id, patient_id"),
                ("raw_stay_cells", "field_id, raw_value"),
                (
                    "raw_readings",
                    "stay_id, field_id, raw_value, number, raw_unit, raw_time, elapsed, day_number, clock_seconds",
                ),
            )
        ]
        return hashlib.sha256(repr(sums).encode()).hexdigest()

    def _create(self, name: str) -> None:
        columns = (f"`{c.name}` {_SPARK_TYPES.get(c.data_type, c.data_type)}" for c in declared_tables()[name].columns)
        self.spark.sql(f"create table {self.schema}.{name} ({', '.join(columns)}) using parquet")
        self.sources.add(name)

    def _send(self, name: str) -> None:
        self._create(name)
        with self.connection.cursor() as cursor:
            rows = cursor.table(name).to_arrow_table()
        if len(rows):
            self.spark.createDataFrame(rows).write.insertInto(f"{self.schema}.{name}")

    def _fetch(self, name: str) -> None:
        rows: pa.Table = self.spark.table(f"{self.schema}.{name}").toArrow()
        with self.connection.cursor() as cursor:
            cursor.from_arrow(rows).create(name)


@contextmanager
def open_engine(connection: duckdb.DuckDBPyConnection, folder: Path, master: str) -> Iterator[SparkEngine]:
    """A schema of the run's own, which holds patient data and is dropped when the run ends."""
    schema = f"sepsimart_{uuid4().hex[:12]}"
    with spark_session(master, folder / "spark") as spark:
        spark.sql(f"create database {schema}")
        try:
            yield SparkEngine(spark, schema, connection, folder)
        finally:
            spark.sql(f"drop database {schema} cascade")
