"""CSV and its relatives, plain or compressed. Python parses the top, to find the header; Arrow streams the rest."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.encodings import decoding_error, other_encoding_error, refuse_garbled_cells
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import OpenTable, refuse_too_many_columns
from sepsimart.python_assets.inputs.reading.layout import (
    TAIL_ROWS,
    TOP_ROWS,
    Layout,
    Row,
    best_header,
    find_layout,
    likely_header,
    ragged_error,
    table_rows,
)
from sepsimart.python_assets.inputs.reading.likeness import filled
from sepsimart.python_assets.inputs.reading.limits import MAX_ROW_BYTES
from sepsimart.python_assets.study.sources import Source

SEPARATORS = ",;\t| "
ROW_NAMES = "row.names"
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_HEAD_BYTES = 4 * MAX_ROW_BYTES


def open_delimited(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    encoding = source.encoding or "utf-8"
    with _explained(file, source):
        with _unpacked(file) as stream:
            head = stream.read(_HEAD_BYTES)
        text = codecs.getincrementaldecoder(encoding)().decode(head, final=len(head) < _HEAD_BYTES)
        lines = list(islice(io.StringIO(text, newline=""), 10 * TOP_ROWS))
        # UTF-16 can pass for another encoding, with a null between its letters.
        if "\0" in "".join(lines[:1]):
            raise other_encoding_error(1, source.encoding, file)
        lines[:1] = [line.lstrip("\ufeff") for line in lines[:1]]
        separator, top = _split(lines, columns)
    refuse_too_many_columns(max(map(len, top), default=0), file.name)
    layout = find_layout(top, source, columns, file.name)
    above = csv.reader(lines, delimiter=separator)
    list(islice(above, layout.rows_above_data))
    layout = _fitted_to_rows(layout, lines[above.line_num - 1].startswith('"'), file)
    options = arrow_csv.ReadOptions(
        column_names=[str(position) for position in range(len(layout.header.labels))],
        skip_rows=above.line_num,
        encoding=encoding,
        block_size=min(MAX_ROW_BYTES, 4 * len(head)),
        use_threads=False,  # with threads, Arrow does not number a misshapen row
    )
    return OpenTable(layout.header, partial(_read, file, source, layout, separator, options))


def _unpacked(file: InputFile) -> pa.NativeFile:
    return pa.input_stream(file.path, compression=_COMPRESSIONS.get(file.path.suffix.lower()))


@contextmanager
def _explained(file: InputFile, source: Source) -> Iterator[None]:
    """Replaces the libraries' errors with our own, since theirs quote the offending line."""
    try:
        yield
    except (UnicodeError, csv.Error, pa.ArrowException, OSError) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            with _unpacked(file) as stream:
                raise decoding_error(stream, source.encoding, file) from None
        if isinstance(error, OSError):
            cause = "it is cut off or damaged. Export or copy it again"
        else:
            cause = f"a row is longer than the limit of {MAX_ROW_BYTES >> 20} MB. Look for a quote that is never closed"
        raise InputError(f"{file.name}: {cause}.") from None


def _split(lines: Sequence[str], columns: Sequence[str]) -> tuple[str, list[Row]]:
    """The separator that yields most of the wanted names or, failing that, the widest header; and the top rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    tops: dict[str, list[Row]] = {}
    for separator in SEPARATORS:
        top = tops[separator] = list(islice(csv.reader(lines, delimiter=separator), TOP_ROWS))
        index, n_held = best_header(top, columns)
        if n_held == len(set(columns)) > 1 and len(top[index]) > 1:
            return separator, top

    def merit(separator: str) -> tuple[bool, int, bool, int]:
        top, index = tops[separator], likely_header(tops[separator])
        width = 0 if index is None else len(top[index])
        n_held = best_header(top, columns)[1]
        return n_held > 0 and separator != " ", n_held, width > 1 and separator != " ", width

    best = max(SEPARATORS, key=merit)
    return best, tops[best]


def _fitted_to_rows(layout: Layout, is_header_quoted: bool, file: InputFile) -> Layout:
    """Allows for R's row names, and for a separator that ends only the header's line or only the others."""
    labels = list(layout.header.labels)
    [(width, _)] = Counter(map(len, layout.sample)).most_common(1) or [(len(labels), 0)]
    rows = [row for row in layout.sample if len(row) == width]
    if width < len(labels) and not any(labels[width:]):
        labels = labels[:width]
    elif width == len(labels) + 1:
        firsts = [row[0].strip() for row in rows]
        is_numbered = firsts == [str(number) for number in range(1, len(rows) + 1)]
        if not any(row[-1].strip() for row in rows):
            if is_numbered:
                raise InputError(
                    f"{file.name}: its rows have one more field than its header, which could be a row name at the "
                    "start or an empty field at the end. Add a name for that field to the header."
                )
            labels.append(())
        elif len(set(firsts)) == len(rows) > 1 and (is_header_quoted or all(map(str.isdigit, firsts))):
            labels.insert(0, (ROW_NAMES,))
    return replace(layout, header=replace(layout.header, labels=labels))


def _read(
    file: InputFile,
    source: Source,
    layout: Layout,
    separator: str,
    options: arrow_csv.ReadOptions,
    positions: Sequence[int],
) -> Iterator[pa.Table]:
    ragged: dict[int, Row] = {}
    skipped: list[int] = []
    extra_lines = options.skip_rows - layout.rows_above_data  # Arrow counts the lines of a header cell that wraps

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        number, cells = row.number - extra_lines, next(csv.reader([row.text], delimiter=separator))
        skipped.append(number)
        if filled(cells) and row.text != "\x1a" and number <= (source.last_row or number):
            ragged[number] = cells
        return "skip" if len(ragged) <= TAIL_ROWS else "error"

    def batches() -> Iterator[pa.Table]:
        parsing = arrow_csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, newlines_in_values=True, invalid_row_handler=set_aside
        )
        as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(options.column_names, pa.string()))
        start = layout.rows_above_data + 1
        with _explained(file, source), _unless_too_ragged(ragged, layout, file), _unpacked(file) as stream:
            for batch in arrow_csv.open_csv(stream, options, parsing, as_text):
                places = np.arange(start, start + len(batch))
                numbers = places + np.searchsorted(np.array(skipped) - np.arange(len(skipped)), places, side="right")
                start += len(batch)
                table = pa.table([numbers, *batch.columns], names=["row_number", *options.column_names])
                _refuse_shifted_cells(table, layout, separator, file)
                yield table

    if layout.sample:
        for rows in table_rows(batches(), ragged, layout, positions, source.last_row, file.name):
            refuse_garbled_cells(rows, source.encoding, file)
            yield pa.table([rows["row_number"], *map(_unquoted, rows.columns[1:])], names=rows.column_names)


@contextmanager
def _unless_too_ragged(ragged: dict[int, Row], layout: Layout, file: InputFile) -> Iterator[None]:
    try:
        yield
    except pa.ArrowInvalid:
        if ragged:
            raise ragged_error(*next(iter(ragged.items())), layout, file.name) from None
        raise


def _refuse_shifted_cells(table: pa.Table, layout: Layout, separator: str, file: InputFile) -> None:
    """Refuses two faults that counting fields misses: a filled field without a header, and a stray quote."""
    width = table.num_columns - 1
    if width > len(layout.header_row) and not layout.header.labels[-1]:
        overflowing = table.filter(pc.not_equal(pc.utf8_trim_whitespace(table.columns[-1]), ""))
        if len(overflowing):
            number = overflowing["row_number"][0]
            raise InputError(f"{file.name}, line {number}: it has a field that the header does not name. Name it.")
    if separator == " ":
        return
    for position, column in enumerate(table.columns[1:]):
        if any(b"\n" in text or b"\r" in text for text in _characters_of(column)):
            # Between two stray quotes lie the rest of this row and the start of another, so look for that.
            mark = f"\\x{ord(separator):02x}"
            field = f"[^{mark}\\r\\n]*"
            rest = f"^{field}(?:{mark}{field}){{{min(width - position - 1, 500)}}}"
            start = f"[\\r\\n]+{field}(?:{mark}{field}){{{min(max(position, 1), 499)}}}"
            if len(swallowing := table.filter(pc.match_substring_regex(column, rest + start))):
                number = swallowing["row_number"][0]
                raise InputError(f"{file.name}, line {number}: a quote opens here and takes in other rows. Close it.")


def _characters_of(column: pa.ChunkedArray) -> Iterator[bytes]:
    """All the cells end to end, which is far quicker to search than each cell."""
    return (buffer.to_pybytes() for chunk in column.chunks if (buffer := chunk.buffers()[2]))


def _unquoted(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Removes the quotes that the parser leaves: those after a space, and those in Excel's ="00123"."""
    if not any(b'"' in text for text in _characters_of(column)):
        return column
    bare = pc.replace_substring_regex(column, r'^=?"\s*([^"]*?)\s*"$', r"\1")
    return pc.if_else(pc.equal(bare, ""), None, bare)
