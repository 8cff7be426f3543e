"""Runs a user's query and prints the result."""

import csv
import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path

import duckdb

from sepsimart.orchestration.cli.terminal.table import format_table
from sepsimart.orchestration.exports.formulas import not_a_formula
from sepsimart.orchestration.releases.attempts.table import open_for_query
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.warehouse.connection import is_damage

MAX_TABLE_ROWS = 200
# These are about the query's own text. The other errors quote the values that they met.
_SAFE_ERRORS = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


def print_query(warehouse: Path, query: str, output_format: str) -> None:
    with open_for_query(warehouse, query) as connection:
        connection.execute("set enable_external_access = false; set lock_configuration = true")
        try:
            _require_reading({statement.type.name for statement in connection.extract_statements(query)})
            result = connection.execute(query)
            print_rows([column[0] for column in result.description], _rows(result), output_format)
        except _SAFE_ERRORS as error:
            raise InputError(f'{error}\n`sepsimart sql "show tables"` lists the tables.') from None
        except duckdb.PermissionException:
            raise InputError("`sepsimart sql` reads the warehouse alone, and no other file or address.") from None
        except duckdb.OutOfMemoryException:
            raise InputError("The query needs more memory than this machine has. Select fewer rows.") from None
        except duckdb.Error as error:
            if is_damage(error):
                raise
            kind = type(error).__name__
            raise InputError(
                f"The query failed on a value ({kind}). Check its casts; try_cast gives NULL instead."
            ) from None


def _require_reading(kinds: set[str]) -> None:
    if not kinds or kinds - {"SELECT", "EXPLAIN"}:
        # Such a PIVOT first creates a type from the values, which an error could then quote as column names.
        hint = " A PIVOT must list its columns, as in `on marker in ('lactate', 'urea')`." if "MULTI" in kinds else ""
        raise InputError(f"`sepsimart sql` only reads: give a SELECT, SHOW, DESCRIBE or SUMMARIZE query.{hint}")


def _rows(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[object, ...]]:
    while batch := result.fetchmany(10_000):
        yield from batch


def print_rows(names: list[str], rows: Iterator[tuple[object, ...]], output_format: str) -> None:
    if output_format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(not_a_formula, names))
        writer.writerows(map(not_a_formula, row) for row in rows)
    elif output_format == "json":
        keys = _distinct(names)
        records = (json.dumps(dict(zip(keys, map(_json_value, row), strict=True)), default=str) for row in rows)
        print("[" + ",\n ".join(records) + "]")
    else:
        print(format_table(names, islice(rows, MAX_TABLE_ROWS)))
        if next(rows, None):
            print(f"These are the first {MAX_TABLE_ROWS} rows. --format csv gives them all.")


def _distinct(names: list[str]) -> list[str]:
    keys: list[str] = []
    for position, name in enumerate(names):
        key = name
        while key in keys:
            key += f"_{position}"
        keys.append(key)
    return keys


def _json_value(cell: object) -> object:
    if isinstance(cell, list | tuple):
        return list(map(_json_value, cell))
    if isinstance(cell, dict):
        return {str(key): _json_value(value) for key, value in cell.items()}
    if isinstance(cell, Decimal):
        return float(cell)
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
