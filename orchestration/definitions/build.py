"""A release in the making: the working database, as the steps read and write it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import numpy as np
import pandas as pd

from sepsimart.orchestration.releases.kept import Release, next_release_id
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.inputs.landing.digest import files_digest, landed_digest
from sepsimart.python_assets.stats.sample import Sample
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables, published_tables

if TYPE_CHECKING:
    from sepsimart.orchestration.spark.engine import SparkEngine


@dataclass
class Build:
    study: Study
    out: Path
    """The study's folder."""
    folder: Path
    """Scratch space, removed when the run ends."""
    connection: duckdb.DuckDBPyConnection
    progress: Progress
    published: Release | None = None
    """What the folder holds, which may be of another study."""
    allow_shrink: bool = False
    spark: "SparkEngine | None" = None
    """Where the dbt models run instead of the working database, which then holds only what Python reads."""
    reason_to_skip: str | None = None
    digest_at_start: str | None = None
    """The input's digest, where it cannot be taken from the landed tables."""
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))
    made: set[str] = field(default_factory=set)
    """The tables that this run has built so far."""
    failure: SepsimartError | None = None
    """Why the job stopped, for the caller: Dagster keeps only the text of an error."""

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        return self.connection.execute(sql, parameters).df()

    def read(self, table: str) -> pd.DataFrame:
        return self.query(f'select * from "{table}"')

    def read_by_stay(self, table: str) -> pd.DataFrame:
        """A table that has a `stay_id`, sorted and indexed by each stay's position in the cohort."""
        return self.query(
            f'select s.position, t.* from "{table}" as t join int_stays as s using (stay_id) order by all'
        ).set_index("position")

    def create_sources(self) -> None:
        """Make every table that Python writes, empty, so that an analysis that is off leaves its tables behind."""
        for table in declared_tables().values():
            if table.is_source:
                columns = ", ".join(f'"{column.name}" {column.data_type}' for column in table.columns)
                self.connection.execute(f'create table "{table.name}" ({columns})')

    def write(self, table: str, frame: pd.DataFrame) -> None:
        """Fill a declared table from a frame with exactly its columns. NaN becomes NULL."""
        if frame.empty:
            return
        if mismatched := set(frame.columns) ^ set(declared_tables()[table].column_names):
            raise TypeError(f"the frame for {table} and its declaration differ in {sorted(mismatched)}")
        self.connection.register("written", frame)
        self.connection.execute(f'insert into "{table}" by name select * from written')
        self.connection.unregister("written")

    def count(self, table: str) -> int:
        return int(self.connection.execute(f'select count(*) from "{table}"').fetchall()[0][0])

    @property
    def previous(self) -> Release | None:
        return self.published if self.published and self.published.study == self.study.name else None

    @cached_property
    def release_id(self) -> str:
        return next_release_id(self.out, self.published, self.started_at)

    @cached_property
    def files_digest(self) -> str:
        return files_digest(self.study)

    @property
    def input_digest(self) -> str:
        if self.digest_at_start:
            return self.digest_at_start
        if self.spark and self.study.reads_catalogue:
            return self.spark.landed_digest()
        if any(source.is_on_server for source in self.study.sources.values()):
            return landed_digest(self.connection, self.study, self.folder / "landing")
        return self.files_digest

    @cached_property
    def model_id(self) -> str:
        if self.study.frozen:
            return self.study.frozen.origin.model_id
        digest = hashlib.sha256()
        for table in published_tables():
            if table.meta.get("parameters"):
                digest.update(repr(self.connection.execute(f'from "{table.name}" order by all').fetchall()).encode())
        return digest.hexdigest()[:16]

    @cached_property
    def cohort(self) -> Cohort:
        stays = self.query(
            """
            select stay_id, min(position) over (partition by patient_id) as patient, outcome::double as outcome,
                outcome_status, follow_up_days, survival_event::double as survival_event, weight, weight_group
            from stays join (select stay_id, position from int_stays) using (stay_id)
            order by position
            """
        )
        study = self.study
        covariates = self.wide("covariate_values", "covariate", sorted(study.covariates))
        for name, covariate in study.covariates.items():
            if covariate.type == "category":
                levels = self.read_by_stay("covariate_values").query("covariate == @name")["level"]
                covariates[name] = levels.reindex(stays.index).astype(object)
        return Cohort(
            panel=study.panel,
            stays=stays,
            markers=self.wide("marker_values", "marker", [marker.name for marker in study.panel]),
            covariates=covariates,
            comparators=self.wide(
                "comparator_values", "comparator", sorted(study.comparators) + ["n_readings"] * study.counts_readings
            ),
            sets=self.query("select * exclude (stay_id, position) from int_analysis_sets order by position").rename(
                columns=lambda flag: flag.removeprefix("in_")
            ),
        )

    @cached_property
    def design(self) -> Design:
        rows = self.read_by_stay("folds")
        folds = np.zeros((self.study.validation.repetitions, len(self.cohort)), dtype=np.int64)
        folds[rows["repetition"] - 1, rows.index] = rows["fold"]
        sides = self.read_by_stay("splits")["side"].reindex(self.cohort.stays.index)
        return Design(folds, (sides == "holdout").to_numpy())

    def headline_samples(self) -> Iterator[tuple[str, str, Sample]]:
        """The first repetition's predictions of each index, learner and comparator, by scorer and validation."""
        found = self.connection.execute(
            """
            select distinct scorer, validation from predictions join scorers using (scorer)
            where kind in ('index', 'learner', 'comparator') and validation <> 'loo' order by all
            """
        ).fetchall()
        for scorer, validation in found:
            rows = self.query(
                """
                select position, risk_score, probability, alert::double from predictions join int_stays using (stay_id)
                where scorer = ? and validation = ? and repetition = 1 order by position
                """,
                [scorer, validation],
            )
            at = rows.pop("position").to_numpy(dtype=np.int64)
            facts = self.cohort.patients[at], self.cohort.outcome[at], self.cohort.weights[at]
            yield scorer, validation, Sample(at, *facts, *rows.to_numpy().T)

    def wide(self, table: str, name_column: str, names: list[str], value_column: str = "value") -> pd.DataFrame:
        """A long table of values as a frame with a row per stay of the cohort and a column per name."""
        cells = self.connection.execute(
            f"""
            select s.position, list_position($1::varchar[], t."{name_column}") - 1 as variable,
                t."{value_column}" as value
            from "{table}" as t join int_stays as s using (stay_id)
            where t."{value_column}" is not null and list_contains($1::varchar[], t."{name_column}")
            """,
            [names],
        ).fetchnumpy()
        values = np.full((self.count("int_stays"), len(names)), np.nan, order="F")
        values[cells["position"], cells["variable"]] = cells["value"]
        return pd.DataFrame(values, columns=names)
