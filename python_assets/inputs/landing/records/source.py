"""What the landing of each format reports of a table that it has read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.reading.typed import Kind, TypedTable, read_typed
from sepsimart.python_assets.study.sources import Source


@dataclass(frozen=True)
class Landed:
    files: Sequence[str]
    n_read: int
    n_landed: int
    """The other rows have codes that nothing reads."""
    rows_by_code: Mapping[str, int] = field(default_factory=dict)
    """By code, as `code_key` gives it."""


def open_typed(database: DuckDBLanding, source: Source, columns: Mapping[str, Kind], key: str) -> TypedTable:
    return read_typed(
        database.connection,
        source,
        columns,
        base=database.base,
        scratch=database.scratch,
        key=key,
        reuses_copy=database.reuses_copies,
        cache=database.cache,
    )


def insert(database: DuckDBLanding, table: str, query: str) -> int:
    """Add the rows by their columns' names, and count them."""
    [(n_rows,)] = database.rows(f"insert into {table} by name {query}")
    return int(n_rows)
