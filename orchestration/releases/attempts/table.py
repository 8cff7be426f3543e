"""Lets a query read `refresh_attempts` along with the warehouse."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.warehouse.attempts import read_attempts
from sepsimart.python_assets.warehouse.connection import offline_connection, open_warehouse

TABLE = "refresh_attempts"
_COLUMNS = {
    "attempt": "bigint",
    "started_at": "timestamp",
    "finished_at": "timestamp",
    "study": "varchar",
    "status": "varchar",
    "cause": "varchar",
    "failed_checks": "varchar[]",
    "release_id": "varchar",
    "notify_error": "varchar",
}


@contextmanager
def open_for_query(warehouse: Path, query: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with `refresh_attempts` added. A query of that table works even without a readable warehouse."""
    attempts = read_attempts(warehouse.parent)
    with ExitStack() as closing:
        try:
            connection = closing.enter_context(open_warehouse(warehouse))
        except SepsimartError:
            if not attempts or TABLE not in query.lower():
                raise
            connection = closing.enter_context(offline_connection())
        rows = json.dumps([{"attempt": number} | vars(attempt) for number, attempt in enumerate(attempts, start=1)])
        connection.execute(
            f"create temp table {TABLE} as "
            f"select unnest(from_json({quoted(rows)}, {quoted(json.dumps([_COLUMNS]))}), recursive := true)"
        )
        yield connection
