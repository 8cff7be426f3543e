"""SPSS, Stata and SAS files. A labelled value is read as its code, and a declared missing value as missing."""

import warnings
from collections.abc import Iterator, Sequence
from datetime import time
from functools import partial
from itertools import count
from typing import Any

import duckdb
import pyarrow as pa

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.reading.cells import private_connection, text_rows
from sepsimart.python_assets.reading.files import InputFile
from sepsimart.python_assets.reading.header import Header, OpenTable
from sepsimart.python_assets.study.sources import Source

READERS = {".sav": "sav", ".zsav": "sav", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_BATCH_CELLS = 5_000_000


def open_statistical(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    _, about = _load(file, source, metadataonly=True)
    # A transport file does not say how many rows it has, but it is made of whole 80-byte records.
    if file.path.suffix.lower() == ".xpt" and file.path.stat().st_size % 80:
        raise InputError(f"{file.name}: it is cut off. Export or copy it again.")
    return OpenTable(Header.of(about.column_names), partial(_read, file, source, len(about.column_names)))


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


def _read(file: InputFile, source: Source, n_columns: int, positions: Sequence[int]) -> Iterator[pa.Table]:
    size = _BATCH_CELLS // n_columns
    with private_connection() as connection:
        for start in count(0, size):
            load = partial(_load, file, source, row_offset=start, row_limit=size)
            values, about = load()
            arrays = {name: pa.array(column, from_pandas=True) for name, column in values.items()}
            for name, array in arrays.items():
                if about.readstat_variable_types[name] == "float":
                    arrays[name] = array.cast(pa.float32())
                elif isinstance(next(iter(array.drop_null()[:1].to_pylist()), None), time):
                    # As a time of day, 31:20 would come back as 07:20.
                    raw = pa.array(load(usecols=[name], disable_datetime_conversion=True)[0][name], from_pandas=True)
                    per_unit = 1 if file.path.suffix.lower() == ".dta" else 1000
                    arrays[name] = _milliseconds(connection, raw, per_unit)
            table = pa.table(list(arrays.values()), names=[f"f{i}" for i in range(n_columns)])
            yield text_rows(connection.from_arrow(table), positions, start + 1).to_arrow_table()
            if len(table) < size:
                return


def _milliseconds(connection: duckdb.DuckDBPyConnection, raw: pa.Array, per_unit: int) -> pa.ChunkedArray:
    table = connection.from_arrow(pa.table({"raw": raw}))
    return table.select(f"to_milliseconds(raw * {per_unit})").to_arrow_table().column(0)
