"""The readings' times where a Parquet file stores them as numbers or timestamps.

Staging parses each different text once, which is cheap for values. But nearly every reading has a time of its own.
"""

from duckdb.sqltypes import DuckDBPyType

from sepsimart.python_assets.inputs.reading.cells import ZONED, as_number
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
        is_typed = f"abs(cast({cell} as double)) < 1e7"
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
