"""Lands the readings of new and changed files alone, and notes the stays that they change."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from sepsimart.orchestration.increments.kept_readings import KeptReadings
from sepsimart.orchestration.increments.tables import BY_ROW, FILES, IS_CHANGED, KEPT, STAY_KEY
from sepsimart.python_assets.disk import digest_of_file
from sepsimart.python_assets.inputs.reading.files import find_files
from sepsimart.python_assets.inputs.reading.formats import DUCKDB, POSTGRES, format_of
from sepsimart.python_assets.study.cohort import Measurements

MIN_READINGS = 1_000_000
"""Fewer are staged in about the time that finding the changed stays takes, so they are not kept."""
_GONE = -1  # as the number of a file
_OUTDATED = f'(from "{KEPT}raw_readings" where file_number not in (from unchanged_files))'
# The second hash mixes in the last column, which DuckDB only XORs into the first.
_DIGESTS = f"select {STAY_KEY} as stay_key, sum(hash(hash(*columns(*)))) as digest from {{}} group by 1"


@dataclass(frozen=True)
class NewFiles:
    connection: duckdb.DuckDBPyConnection
    kept: KeptReadings
    source: Measurements

    def land(self, query: str) -> None:
        """Fill `raw_readings` with the rows of a query over all the files."""
        files = find_files(self.source, self.kept.study.file.parent, "measurements")
        # A database's rows are not all in one file.
        is_database = any(format_of(file, self.source) in (DUCKDB, POSTGRES) for file in files)
        if not is_database:
            self._list([file.path for file in files], query)
        if self.kept.is_usable and not is_database:
            self._merge(query)
        else:
            self.kept.is_usable = False
            self.connection.execute(f"insert into raw_readings {query}")
        self.kept.is_wanted &= not is_database and self._count("raw_readings") >= MIN_READINGS

    def _list(self, files: Sequence[Path], query: str) -> None:
        """The query is part of each digest, since it depends on the other files, as on whether all are Parquet."""
        rows = {
            "file_number": pa.array(range(len(files)), pa.int32()),
            "path": [bytes(file.absolute()) for file in files],
            "digest": [hashlib.sha256(query.encode() + digest_of_file(file)).digest() for file in files],
        }
        self.connection.from_arrow(pa.table(rows)).create(f'"{FILES}"')

    def _merge(self, query: str) -> None:
        execute = self.connection.execute
        # The cells of the stays are few, and are staged anew.
        execute(f"""delete from "{KEPT}stg_files__readings" where source = 'stays'""")
        self._renumber()
        execute(
            f"""
            create temp table unchanged_files as
            select file_number from "{FILES}" semi join "{KEPT}{FILES}" using (path, digest)
            """
        )
        new = execute(f'select list(file_number) from "{FILES}" anti join unchanged_files using (file_number)')
        if numbers := new.fetchall()[0][0]:
            execute(f"insert into raw_readings from ({query}) where file_number in {tuple(numbers)}")
        # A file that has only grown leaves the stays of its earlier rows as they were.
        execute(
            f"""
            create temp table changed_stays as
            select stay_key from ({_DIGESTS.format(_OUTDATED)}) as old
            full join ({_DIGESTS.format("raw_readings")}) as new using (stay_key)
            where old.digest is distinct from new.digest
            """
        )
        forget_rows(self.connection, f"(from {_OUTDATED} where {IS_CHANGED})")
        execute(
            f"""
            create temp table outdated_ids as select distinct stay_id from {_OUTDATED};
            delete from "{KEPT}raw_readings" where file_number not in (from unchanged_files);
            insert into "{KEPT}raw_readings" from raw_readings;
            drop table raw_readings;
            alter table "{KEPT}raw_readings" rename to raw_readings
            """
        )
        if self._count("outdated_ids") and self._count("(from outdated_ids except select stay_id from raw_readings)"):
            self.kept.is_wanted = False

    def _renumber(self) -> None:
        """A file's number is its place in the order of the names, so it changes as earlier names come and go."""
        [(numbers,)] = self.connection.execute(
            f"""
            select list(coalesce(now.file_number, {_GONE}) order by old.file_number)
            from "{KEPT}{FILES}" as old left join "{FILES}" as now using (path)
            """
        ).fetchall()
        if moved := [old for old, now in enumerate(numbers) if old != now]:
            conditions = dict.fromkeys(("raw_readings", *BY_ROW), "true") | {
                "int_derived_readings": "source <> 'stays'"
            }
            for table, is_of_readings in conditions.items():
                self.connection.execute(
                    f"""
                    update "{KEPT}{table}" set file_number = {numbers}[file_number + 1]
                    where file_number in {tuple(moved)} and {is_of_readings}
                    """
                )

    def _count(self, rows: str) -> int:
        return int(self.connection.execute(f"select count(*) from {rows}").fetchall()[0][0])


def forget_rows(connection: duckdb.DuckDBPyConnection, readings: str) -> None:
    """Delete what the last run made of these raw readings."""
    for table in BY_ROW:
        connection.execute(
            f"""
            delete from "{KEPT}{table}" as kept using (select distinct file_number, row_number from {readings}) as gone
            where kept.file_number = gone.file_number and kept.row_number = gone.row_number
            """
        )
