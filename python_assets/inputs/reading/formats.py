"""Chooses the reader for a file, by its name."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.databases import open_duckdb, open_postgres
from sepsimart.python_assets.inputs.reading.delimited import open_delimited
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import OpenTable
from sepsimart.python_assets.inputs.reading.parquet import open_parquet
from sepsimart.python_assets.inputs.reading.statistical import READERS, open_statistical
from sepsimart.python_assets.inputs.reading.workbook import open_workbook
from sepsimart.python_assets.study.sources import Source


@dataclass(frozen=True)
class Format:
    name: str
    open: Callable[[InputFile, Source, Sequence[str]], OpenTable]
    """Opens a file. It is given the wanted columns, if any are known, to help it find the header."""
    keys: tuple[str, ...] = ()


TEXT = Format("a text file", open_delimited, ("header_rows", "last_row", "encoding"))
PARQUET = Format("a Parquet file", open_parquet)
WORKBOOK = Format("a workbook", open_workbook, ("sheet", "header_rows", "last_row"))
STATISTICAL = Format("an SPSS, Stata or SAS file", open_statistical, ("encoding",))
DUCKDB = Format("a DuckDB file", open_duckdb, ("table",))
POSTGRES = Format("PostgreSQL", open_postgres, ("table",))

_BY_SUFFIX = {
    **dict.fromkeys((".parquet", ".pq"), PARQUET),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), WORKBOOK),
    **dict.fromkeys(READERS, STATISTICAL),
    **dict.fromkeys((".duckdb", ".ddb", ".db"), DUCKDB),
}
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".xz", *(f"{suffix}.gz" for suffix in _BY_SUFFIX))
_OTHERS = (".rds", ".rda", ".rdata", ".json", ".jsonl", ".xml", ".pdf", ".sqlite", ".accdb", ".feather", ".numbers")


def format_of(file: InputFile, source: Source) -> Format:
    """The file's format. Refuses a file that cannot be opened, and a key that its format would ignore."""
    name = file.path.name.lower()
    if source.is_on_server:
        found = POSTGRES
    elif not os.access(file.path, os.R_OK):
        raise InputError(f"{file.name}: this user may not read it. Change its permissions.")
    elif name.endswith(_ARCHIVES):
        raise InputError(f"{file.name}: it is an archive. Unpack it, and name its file, or a pattern for its files.")
    elif name.endswith(_OTHERS):
        raise InputError(f"{file.name}: this format is not read. Export the table as CSV or Parquet.")
    else:
        found = _BY_SUFFIX.get(file.path.suffix.lower(), TEXT)
    for key in ("table", "sheet", "header_rows", "last_row", "encoding"):
        if getattr(source, key) and key not in found.keys:
            raise InputError(f"{file.name}: `{key}` does not apply to {found.name}. Remove that key.")
    return found


def is_database(file: InputFile, source: Source) -> bool:
    """A database's rows are not all in one file, so no file's digest can show that they are unchanged."""
    return format_of(file, source) in (DUCKDB, POSTGRES)
