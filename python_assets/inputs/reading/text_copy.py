"""Copies the mapped cells of files that DuckDB cannot scan in place, as text in Parquet."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from glob import escape
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sepsimart.python_assets.inputs.reading.file_cache import MIN_BYTES, FileCache
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.formats import format_of, is_database
from sepsimart.python_assets.inputs.reading.header import folded
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.sources import Source
from sepsimart.python_assets.threads import run_all

_ROW_GROUP_ROWS = 120_000


def copy_of(key: str, scratch: Path) -> Path:
    """Where the columns that were read are kept during the run. Parquet files need no copy."""
    return scratch.absolute() / f"text_of_{key}.parquet"


def write_copy(
    copy: Path, files: Sequence[InputFile], source: Source, columns: Sequence[str], cache: FileCache | None
) -> None:
    """With a cache, each large file has a part of its own there, to which the copy only points."""

    def part_of(number: int) -> str:
        assert cache
        file, settings = files[number], repr((source.model_dump_json(), list(columns)))
        # A part has no file number, since that changes when a file with an earlier name arrives.
        return str(cache.copy_of(file, settings, lambda part: _write(part, [(None, file)], source, columns, {})))

    large = [number for number, file in enumerate(files) if cache and _is_worth_keeping(file, source)]
    # The readers silence warnings too, but threads would undo each other's settings.
    with warnings.catch_warnings(action="ignore"):
        parts = dict(zip(large, run_all(part_of, large, max_threads=4), strict=True))
    copy.parent.mkdir(parents=True, exist_ok=True)
    _write(copy, [(number, file) for number, file in enumerate(files) if number not in parts], source, columns, parts)


def copy_query(copy: Path, columns: Sequence[str]) -> str:
    """SQL for `file_number`, `row_number`, and these of the copied columns as `c0`, `c1`, ..."""
    copied, parts = json.loads(pq.read_schema(copy).metadata[b"contents"])
    cells = "".join(f", c{copied.index(column)} as c{i}" for i, column in enumerate(columns))
    paths = ", ".join(quoted(escape(path)) for path in [*parts.values(), str(copy)])
    of_part = f"[{', '.join(parts)}]::integer[]"
    return f"""
        select coalesce(file_number, ({of_part})[cast(file_index as integer) + 1]) as file_number, row_number{cells}
        from read_parquet([{paths}], hive_partitioning = false)
    """


def _is_worth_keeping(file: InputFile, source: Source) -> bool:
    return not is_database(file, source) and file.path.stat().st_size >= MIN_BYTES


def _write(
    copy: Path,
    files: Iterable[tuple[int | None, InputFile]],
    source: Source,
    columns: Sequence[str],
    parts: dict[int, str],
) -> None:
    texts = [(f"c{i}", pa.string()) for i in range(len(columns))]
    numbers = [("file_number", pa.int32()), ("row_number", pa.int64())]
    schema = pa.schema([*numbers, *texts], {"contents": json.dumps([list(columns), parts])})
    pending, n_pending = [], 0
    with pq.ParquetWriter(copy, schema) as writer:
        for number, file in files:
            for arrays in _text_of_file(file, source, columns):
                file_number = pa.repeat(pa.scalar(number, pa.int32()), len(arrays[0]))
                pending.append(pa.table([file_number, *arrays], schema=schema))
                n_pending += len(file_number)
                if n_pending >= _ROW_GROUP_ROWS:
                    writer.write_table(pa.concat_tables(pending))
                    pending, n_pending = [], 0
        writer.write_table(pa.concat_tables([schema.empty_table(), *pending]))


def _text_of_file(file: InputFile, source: Source, columns: Sequence[str]) -> Iterator[list[pa.Array]]:
    """Batches of the row numbers and the columns, some of which may come from the file's name."""
    named = {folded(name): pa.scalar(cell or None, pa.string()) for name, cell in file.named_cells.items()}
    inside = [column for column in dict.fromkeys(columns) if folded(column) not in named]
    table = format_of(file, source).open(file, source, inside)
    for rows in table.read(table.header.positions(inside, file.name)):
        cells = dict(zip(inside, rows.columns[1:], strict=True))
        yield [
            rows["row_number"],
            *(cells[c] if c in cells else pa.repeat(named[folded(c)], len(rows)) for c in columns),
        ]
