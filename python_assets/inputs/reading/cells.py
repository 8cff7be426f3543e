"""Turns typed cells into text, in the same way for every file format."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta

import duckdb
from duckdb.sqltypes import DuckDBPyType
from python_calamine import CellError

from sepsimart.python_assets.quoting import quoted

INTEGERS = ("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger")
ZONED = ("timestamp with time zone", "timestamptz_ns")
SPACES = " \t\r\n\u00a0\u202f\u200b\ufeff"
# Above these, floating-point types skip whole numbers. We write those with an exponent, so that such ids are refused.
LARGEST_EXACT = {"float": 2**24, "double": 2**53}


def private_connection() -> duckdb.DuckDBPyConnection:
    """An in-memory DuckDB connection that spills nothing to disk and fetches no extension."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})


def text_of(cell: object) -> str:
    """The text of a workbook's cell. Each cell of a column may have its own type."""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        text = repr(cell + 0).removesuffix(".0")
        # Beside cells with decimal commas, 7.345 could be read as 7345. A trailing zero rules that out.
        return f"{text}0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text
    if isinstance(cell, timedelta):
        seconds = round(abs(cell).total_seconds())
        return f"{'-' * (cell.days < 0)}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return str(cell)


def as_text(column: str, kind: DuckDBPyType, zone: str = "UTC") -> str:
    """A DuckDB expression for the column's text, which is NULL where the cell is blank."""
    text = f"cast({column} as varchar)"
    match kind.id:
        case "float" | "double":
            return (
                f"case when isnan({column}) then null "
                f"when abs({column}) > {LARGEST_EXACT[kind.id]} then printf('%.16e', {column}) "
                f"when {column} = trunc({column}) then cast(cast({column} as bigint) as varchar) "
                f"when {looks_grouped(column)} then {text} || '0' else {text} end"
            )
        case "decimal":
            return (
                f"case when {looks_grouped(column)} then rtrim({text}, '0') || '0' "
                f"when contains({text}, '.') then rtrim(rtrim({text}, '0'), '.') else {text} end"
            )
        case zoned if zoned in ZONED:
            return _with_offset(f"cast({column} as timestamptz)", zone)
        case "interval":
            seconds = f"cast(abs(epoch({column})) as bigint)"
            clock = f"printf('%d:%02d:%02d', {seconds} // 3600, {seconds} // 60 % 60, {seconds} % 60)"
            return f"case when epoch({column}) < 0 then '-' || {clock} else {clock} end"
        case "varchar" | "enum" | "blob":
            return f"nullif(trim({text}, {quoted(SPACES)}), '')"
        case _:
            return text


def as_number(column: str, kind: DuckDBPyType) -> str | None:
    """A DuckDB expression for the number that the column's text would give; None unless it is an integer or a float."""
    if kind.id == "float":  # widened directly, a 32-bit 1.9 would be 1.899999976
        return f"cast(cast({column} as varchar) as double)"
    return f"cast({column} as double)" if kind.id in (*INTEGERS, "double") else None


def looks_grouped(number: str) -> str:
    """SQL for both engines: whether the number has three decimals, as 7.345 does, and so needs a trailing zero."""
    return f"abs({number}) between 1 and 1000 and round({number}, 3) = {number} and round({number}, 2) <> {number}"


def _with_offset(moment: str, zone: str) -> str:
    """SQL for a zoned time as local time and offset. Local, because follow-up counts calendar days."""
    in_utc = f"make_timestamp(epoch_us({moment}))"
    if zone == "UTC":
        return f"cast({in_utc} as varchar) || '+00:00'"
    if fixed := re.fullmatch(r"([+-])(\d\d):(\d\d)", zone):
        return f"cast({in_utc} {fixed[1]} interval '{fixed[2]}:{fixed[3]}' as varchar) || '{fixed[0]}'"
    local = f"timezone({quoted(zone)}, {moment})"
    minutes = f"((epoch_us({local}) - epoch_us({moment})) // 60000000)"
    offset = f"printf('%s%02d:%02d', if({minutes} < 0, '-', '+'), abs({minutes}) // 60, abs({minutes}) % 60)"
    return f"cast({local} as varchar) || {offset}"


def texts_of(table: duckdb.DuckDBPyRelation, zones: Mapping[int, str] | None = None) -> list[str]:
    """SQL for each column's text. `zones` gives time zones by position, since DuckDB's types do not keep them."""
    return [
        as_text(quoted(name, '"'), kind, (zones or {}).get(position, "UTC"))
        for position, (name, kind) in enumerate(zip(table.columns, table.types, strict=True))
    ]


def text_columns(texts: Sequence[str], positions: Sequence[int]) -> str:
    """The select list `c0`, `c1`, ..., with a leading comma."""
    return "".join(f", {texts[position]} as c{i}" for i, position in enumerate(positions))


def text_rows(
    table: duckdb.DuckDBPyRelation, positions: Sequence[int], first: int = 1, zones: Mapping[int, str] | None = None
) -> duckdb.DuckDBPyRelation:
    """A typed table's rows, numbered from `first`, without the empty ones."""
    texts = texts_of(table, zones)
    is_filled = f"coalesce({', '.join(texts)}) is not null as is_filled"
    numbered = table.select(
        f"row_number() over () + {first - 1} as row_number{text_columns(texts, positions)}, {is_filled}"
    )
    return numbered.filter("is_filled").select("* exclude (is_filled)")
