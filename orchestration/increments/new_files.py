"""Lands the readings of new and changed files alone, and notes the stays that they change."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from sepsimart.orchestration.increments.kept_readings import KeptReadings
from sepsimart.orchestration.increments.tables import (
    BY_ROW,
    CHANGED,
    FILES,
    IS_CHANGED,
    KEPT,
    MAX_CHANGED_SHARE,
    STAY_KEY,
)
from sepsimart.python_assets.disk import digest_of_file
from sepsimart.python_assets.inputs.reading.files import InputFile, find_files
from sepsimart.python_assets.inputs.reading.formats import is_database
from sepsimart.python_assets.study.cohort import Measurements

MIN_READINGS = 1_000_000
"""Fewer are staged in about the time that finding the changed stays takes, so they are not kept."""
_GONE = -1  # the file number of kept rows whose file has left the input
_KEPT_READINGS = f'"{KEPT}raw_readings"'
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
        if any(is_database(file, self.source) for file in files):
            self.kept.is_usable = self.kept.is_wanted = False
        is_merged = self.kept.is_usable
        if is_merged:
            self._list(files, query)
            self._merge(query)
        else:
            self.connection.execute(f"insert into raw_readings {query}")
        self.kept.is_wanted &= self._count("raw_readings") >= MIN_READINGS
        if self.kept.is_wanted and not is_merged:
            self._list(files, query)

    def _list(self, files: Sequence[InputFile], query: str) -> None:
        """Record each file's digest. It covers the query too, which changes if, say, a CSV joins Parquet files."""
        rows = {
            "file_number": pa.array(range(len(files)), pa.int32()),
            "path": [os.fsencode(os.path.relpath(file.path, self.kept.study.file.parent)) for file in files],
            "digest": [hashlib.sha256(query.encode() + digest_of_file(file.path)).digest() for file in files],
        }
        self.connection.from_arrow(pa.table(rows)).create(f'"{FILES}"')

    def _merge(self, query: str) -> None:
        execute = self.connection.execute
        # The cells of the stays are few, and are staged anew.
        execute(f"""delete from "{KEPT}stg_files__readings" where source = 'stays'""")
        self._renumber()
        found = execute(f'select file_number from "{FILES}" anti join "{KEPT}{FILES}" using (path, digest)')
        new = tuple(number for (number,) in found.fetchall())
        if new:
            execute(f"insert into raw_readings from ({query}) where file_number in {new}")
        is_outdated = f"file_number in {(_GONE, *new)}"
        self._note_changes(f"(from {_KEPT_READINGS} where {is_outdated})")
        self.kept.is_wanted = not self._has_lost_a_stay(is_outdated)
        if len(new) < self._count(f'"{FILES}"'):
            execute(
                f"""
                delete from {_KEPT_READINGS} where {is_outdated};
                insert into {_KEPT_READINGS} from raw_readings;
                drop table raw_readings;
                alter table {_KEPT_READINGS} rename to raw_readings
                """
            )
        else:
            execute(f"drop table {_KEPT_READINGS}")

    def _note_changes(self, outdated: str) -> None:
        """Compare the readings that were just landed with those that their files, and the files that are gone, had."""
        # A file that has only grown leaves the stays of its earlier rows as they were.
        self.connection.execute(
            f"""
            create temp table {CHANGED} as
            select stay_key from ({_DIGESTS.format(outdated)}) as old
            full join ({_DIGESTS.format("raw_readings")}) as new using (stay_key)
            where old.digest is distinct from new.digest
            """
        )
        revised = f"(from {outdated} where {IS_CHANGED})"
        n_revised = self._count(revised)
        if n_revised > MAX_CHANGED_SHARE * self._count(_KEPT_READINGS):
            self.kept.is_usable = False
        elif n_revised:
            forget_rows(self.connection, revised)

    def _renumber(self) -> None:
        """A file's number is its place in the order of the names, so it changes as earlier names come and go."""
        [(numbers,)] = self.connection.execute(
            f"""
            select list(coalesce(now.file_number, {_GONE}) order by old.file_number)
            from "{KEPT}{FILES}" as old left join "{FILES}" as now using (path)
            """
        ).fetchall()
        if moved := [old for old, now in enumerate(numbers) if old != now]:
            for table in ("raw_readings", *BY_ROW, "int_derived_readings"):
                is_reading = "source <> 'stays'" if table == "int_derived_readings" else "true"
                self.connection.execute(
                    f"""
                    update "{KEPT}{table}" set file_number = {numbers}[file_number + 1]
                    where file_number in {tuple(moved)} and {is_reading}
                    """
                )

    def _has_lost_a_stay(self, is_outdated: str) -> bool:
        """Whether an id has left the stays, or the readings."""
        if self._count(f'"{KEPT}raw_stays" anti join raw_stays using (stay_id)'):
            return True
        kept = f"select stay_id from {_KEPT_READINGS}"
        not_landed = f"({kept} where {is_outdated} except select stay_id from raw_readings)"
        # The second count reads the other files' rows, and is rarely needed.
        return bool(self._count(not_landed) and self._count(f"({not_landed} except {kept} where not {is_outdated})"))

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
