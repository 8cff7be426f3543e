"""The database in which a run builds its tables, as the analyses and the gates read and write it."""

from collections.abc import Collection, Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.analysis import Step
from sepsimart.python_assets.analyses.long_tables import where, wide
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.threads import one_blas_thread
from sepsimart.python_assets.warehouse.tables import declared_tables

_LARGE_PART_ROWS = 100_000
_KEPT_BYTES = 300_000_000


@dataclass
class WorkingDatabase:
    study: Study
    connection: duckdb.DuckDBPyConnection
    folder: Path
    """The scratch folder that holds it, which is removed when the run ends."""
    _digests: dict[str, str] = field(default_factory=dict)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
        return self.connection.execute(sql, parameters).df()

    def read(self, table: str) -> pd.DataFrame:
        return self.query(f'select * from "{table}"')

    def count(self, table: str) -> int:
        return int(self.connection.execute(f'select count(*) from "{table}"').fetchall()[0][0])

    def digest(self, table: str) -> str:
        """Of a finished table's rows, in any order."""
        if table not in self._digests:
            # The second hash mixes in the last column, which DuckDB only XORs into the first.
            sums = f'select count(*), sum(hash(hash(*columns(*)))) from "{table}"'
            self._digests[table] = repr(self.connection.execute(sums).fetchall())
        return self._digests[table]

    def stored_tables(self) -> dict[str, str]:
        """By name, `table` or `view`."""
        found = """
            select table_name, if(table_type = 'VIEW', 'view', 'table') from information_schema.tables
            where table_catalog = current_database()
        """
        return dict(self.connection.execute(found).fetchall())

    def row_counts(self, tables: Collection[str]) -> dict[str, int]:
        """Views are left out, since counting their rows would compute them."""
        stored = self.stored_tables()
        return {name: self.count(name) for name in tables if stored.get(name) == "table"}

    def relation(self, table: str) -> duckdb.DuckDBPyRelation:
        """A table that has a `stay_id` gets the column `position`: each stay's place in the cohort."""
        rows = self.connection.table(table)
        if "stay_id" not in rows.columns or "position" in rows.columns:
            return rows
        return self.connection.sql(f'select s.position, t.* from "{table}" as t join int_stays as s using (stay_id)')

    def frame(self, table: str) -> pd.DataFrame:
        """A table that has a `stay_id` is sorted and indexed by `position`, as the cohort is."""
        rows = self.relation(table)
        by_stay = "position" in rows.columns
        frame: pd.DataFrame = rows.order("all").df().set_index("position") if by_stay else rows.df()
        return frame

    def load(self, table: str, kind: type) -> pd.DataFrame | duckdb.DuckDBPyRelation:
        return self.relation(table) if kind is duckdb.DuckDBPyRelation else self.frame(table)

    def create_sources(self) -> None:
        """Make every table that Python writes, empty, so that an analysis that is off leaves its tables behind."""
        for table in declared_tables().values():
            if table.starts_empty(has_records=bool(self.study.records)):
                self.create(table.name)

    def create(self, table: str) -> None:
        """Make a table with its declared columns and no rows. A step within an analysis may declare none."""
        if columns := ", ".join(f'"{column.name}" {column.data_type}' for column in declared_tables()[table].columns):
            self.connection.execute(f'create table "{table}" ({columns})')

    def write(self, table: str, frame: pd.DataFrame) -> None:
        """Add a frame with exactly its columns to a declared table. NaN becomes NULL."""
        if frame.empty:
            return
        if mismatched := set(frame.columns) ^ set(declared_tables()[table].column_names):
            raise TypeError(f"the frame for {table} and its declaration differ in {sorted(mismatched)}")
        self.connection.register("written", frame)
        self.connection.execute(f'insert into "{table}" by name select * from written')
        self.connection.unregister("written")

    def run(self, step: Step, **given: Any) -> None:
        """Call the step's function and write its tables."""
        with (
            self.connection.cursor() as cursor,
            ThreadPoolExecutor(1) as pool,
            closing(self.parts(step, **given)) as parts,
        ):
            # A large part is written while the step makes the next.
            writer, pending = replace(self, connection=cursor), None
            self._free_cached_blocks()
            for table, frame in parts:
                if pending:
                    pending.result()
                if len(frame) >= _LARGE_PART_ROWS:
                    self._free_cached_blocks()
                    pending = pool.submit(writer.write, table, frame)
                else:
                    self.write(table, frame)
            if pending:
                pending.result()

    def _free_cached_blocks(self) -> None:
        """Lowering DuckDB's memory limit for a moment makes it drop cached blocks, which leaves room for Python."""
        [(n_bytes,)] = self.connection.execute("select sum(memory_usage_bytes) from duckdb_memory()").fetchall()
        if n_bytes > 2 * _KEPT_BYTES:
            with suppress(duckdb.OutOfMemoryException):  # the blocks are in use, and the limit stays as it was
                self.connection.execute(f"set memory_limit = '{_KEPT_BYTES}B'")
            self.connection.execute("set memory_limit = ?", [self.study.resources.memory_limit])

    def parts(self, step: Step, **given: Any) -> Generator[tuple[str, pd.DataFrame], None, None]:
        """The rows that the step's function gives. An argument that is not given comes from this database."""
        arguments: dict[str, Any] = {
            name: self.load(name, kind) for name, kind in step.inputs.items() if name not in given
        }
        for name in step.parameters.keys() - arguments.keys():
            arguments[name] = given[name] if name in given else getattr(self, name)
        if "study" in arguments:
            arguments["study"] = step.view_of(arguments["study"])
        with one_blas_thread():
            tables = step.function(**arguments)
            yield from tables.items() if isinstance(tables, Mapping) else tables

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

        def values(kind: str, names: list[str]) -> pd.DataFrame:
            return wide(self.relation(f"{kind}_values"), kind, names, len(stays))

        study = self.study
        covariates = values("covariate", sorted(study.covariates))
        for name, covariate in study.covariates.items():
            if covariate.type == "category":
                levels = self.frame("covariate_values").query("covariate == @name")["level"]
                covariates[name] = levels.reindex(stays.index).astype(object)
        cohort = Cohort(
            panel=study.panel,
            stays=stays,
            markers=values("marker", [marker.name for marker in study.panel]),
            covariates=covariates,
            comparators=values("comparator", sorted(study.comparators) + ["n_readings"] * study.counts_readings),
            sets=self.query("select * exclude (stay_id, position) from int_analysis_sets order by position").rename(
                columns=lambda flag: flag.removeprefix("in_")
            ),
        )
        return self._with_course(cohort) if study.runs("course") and study.measurements else cohort

    def _with_course(self, cohort: Cohort) -> Cohort:
        def readings_of(name: str) -> pd.DataFrame:
            column = "level" if cohort.predictors.dtypes[name] == "object" else "value"
            rows = where(self.relation("course_readings"), variable=name)
            return pd.DataFrame(rows.select(f"position, hours, {column} as value").df())

        assert self.study.measurements
        followed = self.query(
            """
            select last_hour::double as last_hour, end_hours, ending, early_outcome::double as early_outcome, in_course
            from int_course_stays order by position
            """
        )
        variables = ((name, readings_of(name)) for name in cohort.predictors.columns)
        return replace(
            cohort,
            sets=cohort.sets.assign(course=followed.pop("in_course")),
            stays=cohort.stays.join(followed),
            readings=Readings(variables, len(cohort), self.study.measurements.window_hours[0]),
        )

    @cached_property
    def design(self) -> Design:
        rows = self.frame("folds")
        folds = np.zeros((self.study.validation.repetitions, len(self.cohort)), dtype=np.int64)
        folds[rows["repetition"] - 1, rows.index] = rows["fold"]
        sides = self.frame("splits")["side"].reindex(self.cohort.stays.index)
        return Design(folds, (sides == "holdout").to_numpy())
