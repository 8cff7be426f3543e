"""SPSS, Stata and SAS files. A labelled value is read as its code, and a declared missing value as missing."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.cells import private_connection, text_columns, texts_of
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import Header, OpenTable
from sepsimart.python_assets.study.sources import Source

READERS = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_BATCH_CELLS = 5_000_000
_DAY = 86_400_000  # in milliseconds, as all times here are
_FARTHEST = 10_000_000 * _DAY  # 27,000 years, so that a wild number stays a date, for staging to set aside

# These programs store a date as a number, and only its display format says what the number counts.
# Each entry is the formats, what they show, and the milliseconds in one unit. The first that fits applies.
_SPSS = (
    ("DATETIME|YMDHMS", "timestamp", 1000),
    ("[AEJS]?DATE|QYR|MOYR|WKYR", "date", 1000),
    ("[DM]?TIME", "duration", 1000),
)
_STATA = (
    ("%-?t[cC][HhMmSsAa:._]+", "duration", 1),
    ("%-?t[cC].*", "timestamp", 1),
    ("%-?t?d.*", "date", _DAY),
)
_SAS = (
    ("DT(DATE|MONYY|WKDATX|YEAR|YYQC)|[BE]8601DN|IS8601DN|NLDATM(DT|MD|MN|WN|YM|YQ|YR|YW)[LMS]?", "date", 1000),
    ("DATETIME|DATEAMPM|MDYAMPM|([BE]|IS)8601(D[TXZ]|LX)|NLDATM[A-Z]*|[A-Z]{3}DFDT", "timestamp", 1000),
    ("TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|([BE]|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)", "duration", 1000),
    (
        "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|MINGUO|NENGO"
        "|([BE]|IS)8601DA|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|MY|WDX|WKX)|YEAR|MONNAME|DOWNAME",
        "date",
        _DAY,
    ),
)
# By reader: its formats, and the day that it counts from.
_CALENDARS = {
    "sav": (_SPSS, "1582-10-14"),
    "dta": (_STATA, "1960-01-01"),
    "sas7bdat": (_SAS, "1960-01-01"),
    "xport": (_SAS, "1960-01-01"),
}


def open_statistical(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    _, about = _load(file, source.encoding, metadataonly=True)
    # A transport file does not say how many rows it has, but it is made of whole 80-byte records.
    if file.path.suffix.lower() == ".xpt" and file.path.stat().st_size % 80:
        raise InputError(f"{file.name}: it is cut off. Export or copy it again.")
    return OpenTable(Header.of(about.column_names), partial(_read, file, source, about))


def _load(file: InputFile, encoding: str | None, **options: object) -> tuple[dict[str, Any], Any]:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{READERS[file.path.suffix.lower()]}")
    try:
        with warnings.catch_warnings(action="ignore"):
            values, about = read(
                file.path, encoding=encoding, output_format="dict", disable_datetime_conversion=True, **options
            )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        raise InputError(
            f"{file.name}: it is cut off, damaged, or not the kind of file that its name says. Export it again; "
            "for an old file with accents, set `encoding`."
        ) from None
    return values, about


def _read(file: InputFile, source: Source, about: Any, positions: Sequence[int]) -> Iterator[pa.Table]:
    names = [about.column_names[position] for position in positions or [0]]
    size = _BATCH_CELLS // len(about.column_names)
    with private_connection() as connection:
        for start in count(0, size):
            values, _ = _load(file, source.encoding, row_offset=start, row_limit=size, usecols=list(set(names)))
            cells = {f"f{i}": _typed(values[name], name, about, file) for i, name in enumerate(names)}
            typed = connection.from_arrow(pa.table(cells))
            texts = text_columns(texts_of(typed), range(len(names)))
            rows = typed.select(f"row_number() over () + {start} as row_number{texts}").to_arrow_table()
            is_filled = np.any([pc.is_valid(column) for column in rows.columns[1:]], axis=0)
            if not is_filled.all():
                is_filled |= _filled_rows(file, start, size)
            yield rows.filter(is_filled).select(range(len(positions) + 1))
            if len(rows) < size:
                return


def _filled_rows(file: InputFile, start: int, size: int) -> list[bool]:
    """Whether each row has a cell in any column. Latin-1 takes any bytes, so no unmapped text can fail here."""
    values, _ = _load(file, "ISO-8859-1", row_offset=start, row_limit=size)
    return [
        any(str(cell).strip() not in ("", "None", "nan") for cell in row) for row in zip(*values.values(), strict=True)
    ]


def _typed(values: Sequence[object], name: str, about: Any, file: InputFile) -> pa.Array:
    stored_as = about.readstat_variable_types[name]
    if stored_as == "string":
        return pa.array(values, pa.string(), from_pandas=True)
    numbers = np.array(values, dtype=float)
    formats, first_day = _CALENDARS[READERS[file.path.suffix.lower()]]
    for pattern, shows, unit in formats:
        if re.fullmatch(f"({pattern})[0-9.]*", about.original_variable_types[name] or "", re.IGNORECASE):
            milliseconds = (np.clip(numbers, -_FARTHEST / unit, _FARTHEST / unit) * unit).round()
            times = pa.array(milliseconds, from_pandas=True).cast(pa.int64())
            if shows == "duration":
                return times.cast(pa.duration("ms"))
            moments = pc.add(times, np.datetime64(first_day, "ms").astype(np.int64)).cast(pa.timestamp("ms"))
            # A format that shows only the date can hide a time of day.
            has_times = shows == "timestamp" or np.nansum(milliseconds % _DAY) > 0
            return moments if has_times else moments.cast(pa.date32())
    return pa.array(numbers.astype(np.float32) if stored_as == "float" else numbers, from_pandas=True)
