"""SPSS, Stata and SAS files. A labelled value is read as its code, and a declared missing value as missing."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import time
from functools import partial
from itertools import count
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.cells import private_connection, text_rows
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import Header, OpenTable
from sepsimart.python_assets.study.sources import Source

READERS = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_BATCH_CELLS = 5_000_000
# pyreadstat knows the commonest display formats of dates and times, and leaves any other column as a count from 1960.
_MORE_FORMATS = {
    "extra_date_formats": r"%-?t?d.*|(WORDDAT[EX]|NLDATE|EURDFD[DE])\d*\.?",
    "extra_datetime_formats": r"%-?t[cC](.*[DdYy].*)?|(NLDATM|EURDFDT)[\d.]*",
    "extra_time_formats": r"%-?t[cC][HhMmSsAa:._]+",
}


def open_statistical(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    _, about = _load(file, source, metadataonly=True)
    # A transport file does not say how many rows it has, but it is made of whole 80-byte records.
    if file.path.suffix.lower() == ".xpt" and file.path.stat().st_size % 80:
        raise InputError(f"{file.name}: it is cut off. Export or copy it again.")
    formats = [about.original_variable_types[name] for name in about.column_names]
    return OpenTable(Header.of(about.column_names), partial(_read, file, source, formats))


def _more_formats(formats: Iterable[str | None]) -> dict[str, list[str]]:
    used = set(filter(None, formats))
    return {key: [each for each in used if re.fullmatch(pattern, each)] for key, pattern in _MORE_FORMATS.items()}


def _load(file: InputFile, source: Source, **options: object) -> tuple[dict[str, Any], Any]:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{READERS[file.path.suffix.lower()]}")
    try:
        with warnings.catch_warnings(action="ignore"):
            values, about = read(file.path, encoding=source.encoding, output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        raise InputError(
            f"{file.name}: it is cut off, damaged, or not the kind of file that its name says. Export it again; "
            "for an old file with accents, set `encoding`."
        ) from None
    return values, about


def _read(
    file: InputFile, source: Source, formats: Sequence[str | None], positions: Sequence[int]
) -> Iterator[pa.Table]:
    size = _BATCH_CELLS // len(formats)
    with private_connection() as connection:
        for start in count(0, size):
            load = partial(_load, file, source, row_offset=start, row_limit=size, **_more_formats(formats))
            values, about = load()
            arrays = {name: pa.array(column, from_pandas=True) for name, column in values.items()}
            for name, array in arrays.items():
                if about.readstat_variable_types[name] == "float":
                    arrays[name] = array.cast(pa.float32())
                elif isinstance(next(iter(array.drop_null()[:1].to_pylist()), None), time):
                    # As a time of day, 31:20 would come back as 07:20.
                    raw = pa.array(load(usecols=[name], disable_datetime_conversion=True)[0][name], from_pandas=True)
                    milliseconds = pc.multiply(raw, 1 if file.path.suffix.lower() == ".dta" else 1000)
                    arrays[name] = pc.round(milliseconds).cast(pa.int64()).cast(pa.duration("ms"))
            table = pa.table(list(arrays.values()), names=[f"f{i}" for i in range(len(formats))])
            yield text_rows(connection.from_arrow(table), positions, start + 1).to_arrow_table()
            if len(table) < size:
                return
