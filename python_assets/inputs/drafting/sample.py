"""A sample of a table's rows, held in memory only."""

import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.files import InputFile, find_files
from sepsimart.python_assets.inputs.reading.formats import format_of
from sepsimart.python_assets.inputs.reading.header import Header, OpenTable
from sepsimart.python_assets.inputs.reading.layout import LayoutError
from sepsimart.python_assets.inputs.reading.likeness import MISSING
from sepsimart.python_assets.study.sources import Source

MAX_CELLS = 5_000_000
MAX_FILES = 200
_MAX_SAMPLES_READ = 20
_TEXT = pd.StringDtype("pyarrow")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """What the study file must call it."""
    labels: Sequence[str]
    cells: "pd.Series[str]"
    """The cells that are not missing, by row."""
    unit: str = ""
    """The commonest spelling in a column of units that goes with it."""

    @cached_property
    def numbers(self) -> "pd.Series[float]":
        """The cells that are numbers, read roughly to guess a unit. A run's own parser is stricter."""
        bare = self.cells.str.lstrip("<>≤≥=+ ").str.rstrip("%+* (HL)↑↓")
        # Counts in the thousands are round, as in 12,300; a pH of 7,345 is not.
        has_thousands = bare.str.fullmatch(r"[1-9]\d{0,2},\d\d0").sum() == bare.str.contains(",").sum()
        bare = bare.str.replace(",", "" if has_thousands else ".")
        return bare[bare.str.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")].astype(float)

    @cached_property
    def n_values(self) -> int:
        return self.cells.nunique()

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > len(self.cells) / 2

    @property
    def is_dated(self) -> bool:
        day = r"\d{1,2}(?:[-/.]\d\d?[-/.]|[-/. ]*[^\d\s./-]{3,9}[-/. ]*)(?:\d\d){1,2}|\d{4}[-/.]\d\d?[-/.]\d\d?"
        return self.mostly(rf"(?:{day})(?:[ T:].*)?")

    def mostly(self, pattern: str, share: float = 0.5) -> bool:
        """Whether more than this share of the first cells match."""
        first = self.cells.head(200)
        return bool(first.str.fullmatch(pattern).sum() > share * len(first))


@dataclass(frozen=True)
class Sample:
    source: Source
    """With the keys that it took to find the table."""
    header: Header
    columns: Sequence[Column]
    rows: "pd.Index[int]"
    is_whole: bool

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    def column(self, name: str | None) -> Column | None:
        """The column that a study file means by this name."""
        found = Header([column.labels for column in self.columns]).find(name) if name else []
        return self.columns[found[0]] if len(found) == 1 else None

    def take(self, rows: "pd.Index[int]") -> Self:
        columns = [replace(column, cells=column.cells[column.cells.index.isin(rows)]) for column in self.columns]
        return replace(self, columns=columns, rows=rows)

    def where(self, column: Column, values: Collection[str]) -> Self:
        """The rows that `keep: {column: values}` keeps."""
        cells = column.cells.reindex(self.rows, fill_value="").str.lower().str.removesuffix(".0")
        return self.take(self.rows[cells.isin([value.strip().lower().removesuffix(".0") for value in values])])

    def by_stay(self, stay: Column, ids: "pd.Series[str]") -> Self:
        """A row for each of the `ids`, with the first value that each column has under that id."""
        firsts = (ids.map(column.cells.groupby(stay.cells).first()).astype(_TEXT).dropna() for column in self.columns)
        columns = [replace(column, cells=cells) for column, cells in zip(self.columns, firsts, strict=True)]
        return replace(self, columns=columns, rows=ids.index)

    def filled_down(self, column: Column) -> Self:
        filled = replace(column, cells=column.cells.reindex(self.rows).ffill().dropna())
        return replace(self, columns=[filled if each is column else each for each in self.columns])


def sample_of(source: Source, base: Path, key: str) -> Sample:
    """Samples a table whose columns are not known. If its sheet or rows are in doubt, takes the likeliest."""
    try:
        sample = read_sample(source, find_files(source, base, key), is_spread=key == "measurements")
    except LayoutError as doubt:
        if getattr(source, doubt.key) is not None:
            raise
        return sample_of(source.model_copy(update={doubt.key: doubt.value}), base, key)
    if not sample.n_rows:
        raise InputError(f"{source.path}: it has no rows of data to draft from. Export it again.")
    return sample


def read_sample(
    source: Source,
    files: Sequence[InputFile],
    *,
    known: Sequence[str] = (),
    only: Callable[[str], bool] | None = None,
    max_cells: int | None = None,
    is_spread: bool = False,
) -> Sample:
    """The first cells of every column, or all of those that `only` accepts. `known` columns help find the header.

    `is_spread` takes blocks from all along the table instead, since a later hospital or year may have other tests.
    """
    first = format_of(files[0], source).open(files[0], source, known)
    names = {name: labels for name, labels in _usable_names(first.header).items() if only is None or only(name)}
    max_rows = sys.maxsize if only else (max_cells or MAX_CELLS) // max(len(names), 1)
    read = files if only else files[:: math.ceil(len(files) / MAX_FILES)]
    blocks = _spread if is_spread else _first
    batches, n_rows = blocks(_batches(source, first, read, list(names)), max_rows)
    if not n_rows:
        return Sample(source, first.header, [], pd.RangeIndex(0), is_whole=True)
    frame = pa.concat_tables(batches).to_pandas(types_mapper=lambda _: _TEXT)
    columns = [Column(name, names.get(name, [name]), _present(cells)) for name, cells in frame.items()]
    return Sample(source, first.header, columns, frame.index, len(frame) == n_rows and len(read) == len(files))


def _first(batches: Iterable[pa.Table], max_rows: int) -> tuple[list[pa.Table], int]:
    """The rows that are kept, and how many were read."""
    kept, n_rows = [], 0
    for batch in batches:
        kept.append(batch.slice(0, min(max_rows - n_rows, len(batch))))
        if (n_rows := n_rows + len(batch)) > max_rows:
            break
    return kept, n_rows


def _spread(batches: Iterable[pa.Table], max_rows: int) -> tuple[list[pa.Table], int]:
    """As `_first`, but in up to 16 evenly spaced blocks. Each is long, so that it holds whole stays."""
    size, step, n_rows = math.ceil(max_rows / 16), 1, 0
    kept: list[tuple[int, pa.Table]] = []
    for batch in batches:
        while len(batch):
            block, part = n_rows // size, batch.slice(0, size - n_rows % size)
            step *= 2 if block >= 16 * step else 1
            kept = [(number, rows) for number, rows in (*kept, (block, part)) if number % step == 0]
            n_rows, batch = n_rows + len(part), batch.slice(len(part))
        if n_rows > _MAX_SAMPLES_READ * max_rows:
            break
    return [rows for _, rows in kept], n_rows


def _present(cells: "pd.Series[str]") -> "pd.Series[str]":
    filled = cells.dropna()
    return filled[~filled.str.lower().isin(MISSING) | (filled == "Na")]  # as a code, it is sodium


def _usable_names(header: Header) -> dict[str, Sequence[str]]:
    """Each column that can be named without ambiguity, by its fullest such name."""
    names = {}
    for labels in header.labels:
        if unique := [label for label in labels if 0 < len(label.strip()) <= 200 and len(header.find(label)) == 1]:
            names[unique[-1]] = labels
    return names


def _batches(source: Source, first: OpenTable, files: Sequence[InputFile], names: Sequence[str]) -> Iterator[pa.Table]:
    for file in files:
        table = first if file is files[0] else format_of(file, source).open(file, source, names)
        for rows in table.read(table.header.positions(names, file.name)):
            cells = {name: column.cast(pa.string()) for name, column in zip(names, rows.columns[1:], strict=True)}
            yield pa.table({name: pa.repeat(cell, len(rows)) for name, cell in file.named_cells.items()} | cells)
