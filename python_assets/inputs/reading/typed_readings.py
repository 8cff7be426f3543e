"""The readings' times and values where a Parquet file stores them as numbers or timestamps.

Staging parses each different text once, which is slow where nearly every reading has a time or a value of its own.
"""

from duckdb.sqltypes import DOUBLE, DuckDBPyType

from sepsimart.python_assets.inputs.reading.cells import ZONED, as_number, as_text
from sepsimart.python_assets.study.cohort import Measurements

TIME_COLUMNS = {
    "raw_time": "string",
    "elapsed": "double",
    "day_number": "double",
    "clock_seconds": "double",
    "is_utc": "boolean",
}
"""Those of raw_readings."""
_DAY, _MINUTE = 86_400_000_000, 60_000_000  # microseconds
# Staging sets aside dates outside these years, so they go as text. Later ones would lose their microseconds.
_FIRST, _LAST = "timestamp '1902-01-01'", "timestamp '2240-01-01'"


def time_columns(**given: str) -> str:
    """The select list of TIME_COLUMNS, with NULL for those that are not given."""
    return ", ".join(f"cast({given.get(name, 'null')} as {kind}) as {name}" for name, kind in TIME_COLUMNS.items())


def typed_times(source: Measurements, cell: str, kind: DuckDBPyType, zone: str | None, text: str) -> str:
    """TIME_COLUMNS of a stored cell. A typed time has a stand-in of its form as its text, for staging's rules on forms.

    Those rules ask whether a file has decimal points, and whether its dates have times of day.
    """
    text = f"coalesce({text}, '')"
    if source.offsets and (number := as_number(cell, kind)):
        is_typed = _is_ordinary(cell)
        stand_in = f"if({cell} = trunc({cell}), '0', '0.5')"
        return time_columns(raw_time=f"if({is_typed}, {stand_in}, {text})", elapsed=f"if({is_typed}, {number}, null)")
    if source.time and kind.id.startswith("timestamp") and zone in (None, "UTC"):
        moment = f"epoch_us(cast({cell} as timestamptz))" if kind.id in ZONED else f"epoch_us({cell})"
        in_day = f"({moment} % {_DAY} + {_DAY}) % {_DAY}"
        # Midnight may stand for a bare date. The seconds are added last, as staging adds them, for the same rounding.
        is_typed = f"{moment} between epoch_us({_FIRST}) and epoch_us({_LAST}) and {moment} % {_DAY} <> 0"
        return time_columns(
            raw_time=f"if({is_typed}, '2000-01-01 12:00', {text})",
            day_number=f"if({is_typed}, ({moment} - {in_day}) // {_DAY}, null)",
            clock_seconds=f"if({is_typed}, {in_day} // {_MINUTE} * 60 + {in_day} % {_MINUTE} / 1e6, null)",
            is_utc=str(kind.id in ZONED),
        )
    return time_columns(raw_time=text)


def number_columns(name: str, cell: str, kind: DuckDBPyType, text: str) -> str:
    """The select list `NAME_number` and `NAME_text`, of which a cell fills at most one."""
    number = as_number(cell, kind)
    is_typed = _is_ordinary(cell) if number else "false"
    return (
        f"if({is_typed}, {number or 'null::double'}, null) as {name}_number, "
        f"if({is_typed}, null, {text}) as {name}_text"
    )


def typed_value(number: str, text: str, stays_typed: str) -> tuple[str, str]:
    """SQL for `raw_value` and `number` of raw_readings.

    A typed value has a stand-in as its text. It tells staging whether the column has decimals, and numbers above 1.
    """
    is_whole = f"{number} = trunc({number})"
    stand_in = f"if({number} > 1, if({is_whole}, '2', '2.5'), if({is_whole}, '0', '0.5'))"
    return (
        f"case when {number} is null then {text} when {stays_typed} then {stand_in} else {as_text(number, DOUBLE)} end",
        f"if({stays_typed}, {number}, null)",
    )


def _is_ordinary(cell: str) -> str:
    """False for NaN and infinity, and for numbers so large that a 32-bit float loses their digits."""
    return f"abs(cast({cell} as double)) < 1e7"
