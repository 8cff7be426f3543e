"""The first rows of a table, held in memory only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.files import InputFile, find_files
from sepsimart.python_assets.inputs.reading.formats import format_of
from sepsimart.python_assets.inputs.reading.header import Header
from sepsimart.python_assets.inputs.reading.layout import LayoutError
from sepsimart.python_assets.inputs.reading.likeness import MISSING
from sepsimart.python_assets.study.sources import Source

MAX_CELLS = 5_000_000
MAX_FILES = 200


@dataclass(frozen=True)
class Column:
    name: str
    """What the study file must call it."""
    labels: Sequence[str]
    cells: "pd.Series[str]"
    """Those that are not missing, by row."""

    @cached_property
    def numbers(self) -> "pd.Series[float]":
        """Near enough to judge a unit by; the pipeline's own parser is stricter."""
        bare = self.cells.str.lstrip("<>≤≥=+ ").str.rstrip("%+ (HL)↑↓")
        # Counts in the thousands are round, as in 12,300; a pH of 7,345 is not.
        has_thousands = bare.str.fullmatch(r"[1-9]\d{0,2},\d\d0").sum() == bare.str.contains(",").sum()
        return pd.to_numeric(bare.str.replace(",", "" if has_thousands else "."), errors="coerce").dropna()

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > len(self.cells) / 2

    @property
    def is_dated(self) -> bool:
        return bool(self.cells.head(100).str.contains(r"\d[-/.]\w+[-/.]\d").mean() > 0.5)


@dataclass(frozen=True)
class Sample:
    source: Source
    """With the keys that it took to find the table."""
    columns: Sequence[Column]
    n_rows: int
    is_whole: bool


def sample_of(source: Source, base: Path, key: str) -> Sample:
    files = find_files(source, base, key)
    try:
        return _read(source, files)
    except LayoutError as doubt:
        if getattr(source, doubt.key) is not None:
            raise
        return sample_of(source.model_copy(update={doubt.key: doubt.value}), base, key)


def _read(source: Source, files: Sequence[InputFile]) -> Sample:
    header = format_of(files[0], source).open(files[0], source, ()).header
    names = _usable_names(header)
    batches, n_cells, is_whole = [], 0, len(files) <= MAX_FILES
    for batch in _batches(source, files[:MAX_FILES], list(names)):
        if n_cells >= MAX_CELLS:
            is_whole = False
            break
        batches.append(batch)
        n_cells += batch.num_rows * batch.num_columns
    if not n_cells:
        raise InputError(f"{source.path}: it has no rows of data to draft from. Export it again.")
    frame = pa.concat_tables(batches).to_pandas()
    columns = []
    for name, cells in frame.items():
        present = cells.dropna().astype(str)
        is_missing = present.str.lower().isin(MISSING) & (present != "Na")  # as a code, it is sodium
        columns.append(Column(name, names.get(name, [name]), present[~is_missing]))
    return Sample(source, columns, len(frame), is_whole)


def _usable_names(header: Header) -> dict[str, Sequence[str]]:
    """Each column that can be named without ambiguity, by its fullest such name."""
    names = {}
    for labels in header.labels:
        if unique := [label for label in labels if len(label) <= 200 and len(header.find(label)) == 1]:
            names[unique[-1]] = labels
    return names


def _batches(source: Source, files: Sequence[InputFile], names: Sequence[str]) -> Iterator[pa.Table]:
    for file in files:
        table = format_of(file, source).open(file, source, names)
        for rows in table.read(table.header.positions(names, file.name)):
            cells = {name: column.cast(pa.string()) for name, column in zip(names, rows.columns[1:], strict=True)}
            yield pa.table({name: pa.repeat(cell, len(rows)) for name, cell in file.named_cells.items()} | cells)
