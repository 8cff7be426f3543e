"""Finds the table among the rows of a text file or a sheet: below its titles, above its legend."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate, islice, zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.cells import SPACES
from sepsimart.python_assets.inputs.reading.header import Header, folded
from sepsimart.python_assets.inputs.reading.likeness import Pattern, filled, kind_of
from sepsimart.python_assets.study.sources import MAX_ROWS_ABOVE_DATA, Source

Row = Sequence[str]
SAMPLE_ROWS = 30
TOP_ROWS = MAX_ROWS_ABOVE_DATA + SAMPLE_ROWS
TAIL_ROWS = 100  # how far up from the end a legend is looked for


class LayoutError(InputError):
    """The table's place is in doubt, and one key of the study file would settle it."""

    def __init__(self, message: str, key: str, value: int | str) -> None:
        super().__init__(message)
        self.key, self.value = key, value


@dataclass(frozen=True)
class Layout:
    header: Header
    header_row: Row
    rows_above_data: int
    sample: Sequence[Row]
    """The first rows of data."""


def best_header(top: Sequence[Row], columns: Sequence[str]) -> tuple[int, int]:
    """The index of the first row that holds most of the columns, and how many it holds."""
    wanted, best = set(map(folded, columns)), (0, 0)
    for index, row in enumerate(top[:MAX_ROWS_ABOVE_DATA]):
        if best[1] == len(wanted):
            break
        if (n_held := len(wanted.intersection(map(folded, row)))) > best[1]:
            best = (index, n_held)
    return best


def likely_header(top: Sequence[Row]) -> int | None:
    """The index of the first well-filled row that reads as names, for when no name is known."""
    widest = max((len(filled(row)) for row in top), default=0)
    for index, row in enumerate(top[:MAX_ROWS_ABOVE_DATA]):
        if len(filled(row)) > widest / 2:
            if Pattern(_sample(top, index + 1)).is_heading(row):
                return index
            if any(kind_of(cell) == "number" for cell in row):
                break
    return None


def find_layout(top: Sequence[Row], source: Source, columns: Sequence[str], file: str) -> Layout:
    if not any(map(filled, top)):
        raise InputError(f"{file}: it is empty. Export it again.")
    if source.header_rows:
        return _stated_layout(top, source, file)
    index, n_held = best_header(top, columns)
    if not n_held:
        if (likely := likely_header(top)) is None:
            wanted = f" with {', '.join(map(repr, dict.fromkeys(columns)))}" if columns else ""
            raise InputError(
                f"{file}: there is no header{wanted} in its first {MAX_ROWS_ABOVE_DATA} rows. "
                "Put a row of column names above the data, or say where it is with `header_rows`; "
                "if it has one, save the file as UTF-8."
            )
        index = likely
    sample, last = _sample(top, index + 1), index + 1
    if sample and set("".join(sample[0])) <= set("-= "):  # a rule under the names
        last = top.index(sample[0], index + 1) + 1
        sample = _sample(top, last)
    if len(sample) > 1 and Pattern(sample[1:]).is_heading(sample[0]):
        number = top.index(sample[0], index + 1) + 1
        raise LayoutError(
            f"{file}, row {number}: this looks like a second header row. If it is, set `header_rows: {number}`; "
            f"if it is data, set `header_rows: {index + 1}`.",
            "header_rows",
            number,
        )
    header = _header_of([top[index]])
    lacking = [column for column in columns if not header.find(column)]
    if best_header(top[:index], lacking)[1]:
        header = replace(header, advice=f"if the header has several rows, set `header_rows: {index + 1}`.")
    return Layout(header, top[index], last, sample)


def _stated_layout(top: Sequence[Row], source: Source, file: str) -> Layout:
    last = source.last_header_row or 1
    numbers = sorted(source.header_rows) if isinstance(source.header_rows, list) else range(1, last + 1)
    rows = [top[number - 1] for number in numbers if number <= len(top) and filled(top[number - 1])]
    sample = _sample(top, last)
    like, unlike = Pattern(sample).likeness(rows[-1] if rows else [])
    if not rows or last > len(top) or like > unlike:
        raise InputError(f"{file}, row {last}: `header_rows` ends here, but this row is no header. Correct that key.")
    advice = "check that `header_rows` reaches down to the last row of the header."
    return Layout(replace(_header_of(rows[-3:]), advice=advice), max(rows[::-1], key=len), last, sample)


def _sample(top: Sequence[Row], start: int) -> list[Row]:
    return list(islice(filter(filled, top[start:]), SAMPLE_ROWS))


def _header_of(rows: Sequence[Row]) -> Header:
    """A header in which a column is named by each of its cells, and by the last two joined: "Day 1 Lactate"."""
    columns = [[cell.strip(SPACES) for cell in column] for column in zip_longest(*rows, fillvalue="")]
    labels = [filled(column) for column in columns]
    if len(rows) > 1:
        uppers = [column[-2] for column in columns]
        groups: Iterator[str] = accumulate(uppers, lambda left, cell: cell or left)
        for names, group, column in zip(labels, groups, columns, strict=True):
            if group and column[-1]:
                names.append(f"{group} {column[-1]}")
    return Header(labels, may_be_quoted=all(kind_of(cell) != "number" for row in rows for cell in row))


def table_rows(
    batches: Iterable[pa.Table],
    ragged: Mapping[int, Row],
    layout: Layout,
    positions: Sequence[int],
    last_row: int | None,
    file: str,
) -> Iterator[pa.Table]:
    """The table's own rows. A batch is `row_number` and every column; `ragged` fills up as the batches are read."""
    tail = None
    beyond: list[Row] = []
    for batch in batches:
        rows = _without_padding(batch, layout.header_row)
        if last_row:
            beyond += _as_rows(rows.filter(pc.equal(rows["row_number"], last_row + 1))).values()
            rows = rows.filter(pc.less_equal(rows["row_number"], last_row))
        tail = rows if tail is None else pa.concat_tables([tail, rows])
        if len(tail) > 1000 * TAIL_ROWS or tail.nbytes > 1 << 25:
            cut = max(0, len(tail) - TAIL_ROWS)
            yield _mapped(tail.slice(0, cut), positions)
            tail = tail.slice(cut)
    if tail is None:
        tail = pa.table({"row_number": pa.array([], pa.int64())})
    pattern = Pattern(layout.sample)
    if last_row and any(pattern.starts_like_data(row) and not pattern.likeness(row).unlike for row in beyond):
        raise InputError(f"{file}, row {last_row + 1}: the table goes on below `last_row`. Correct or remove that key.")
    end = _end_of_table(tail, ragged, layout, pattern, last_row, file)
    if misshapen := [number for number in ragged if number <= end]:
        raise ragged_error(misshapen[0], ragged[misshapen[0]], layout, file)
    if len(tail):
        yield _mapped(tail.filter(pc.less_equal(tail["row_number"], pa.scalar(end, pa.int64()))), positions)


def ragged_error(number: int, row: Row, layout: Layout, file: str) -> InputError:
    return InputError(
        f"{file}, line {number}: it has {len(row)} fields, where the table has {len(layout.header.labels)}. Look for "
        "a stray separator or quote, or a file that was cut off. If the table ends above this line, set `last_row`."
    )


def _end_of_table(
    tail: pa.Table, ragged: Mapping[int, Row], layout: Layout, pattern: Pattern, last_row: int | None, file: str
) -> int:
    """The last row's number, once remarks are left off. A legend is refused, since it could be a stay."""
    numbers = sorted({*tail["row_number"][-TAIL_ROWS:].to_pylist(), *ragged})[-TAIL_ROWS:]
    if not numbers or numbers[-1] == last_row:
        return last_row or 0
    # Most files end in an ordinary row with no gap above it, and thousands of them may be read.
    is_unbroken = numbers[-1] - numbers[0] < len(numbers)
    rows = _as_rows(tail.slice(max(0, len(tail) - 1))) | dict(ragged)
    if is_unbroken and not ragged and not pattern.is_legend(rows[numbers[-1]], is_set_off=False):
        return int(numbers[-1])
    rows |= _as_rows(tail.slice(max(0, len(tail) - TAIL_ROWS)))
    while numbers and pattern.is_remark(rows[numbers[-1]]):
        numbers.pop()
    end = len(numbers)
    while end > 1 and pattern.is_legend(rows[numbers[end - 1]], is_set_off=False):
        end -= 1
    for start in (i for i in range(end - 1, 0, -1) if numbers[i] > numbers[i - 1] + 1):
        block = [pattern.is_legend(rows[number], is_set_off=True) for number in numbers[start:end]]
        if 2 * sum(block) < len(block):
            break
        end = start
    if end < len(numbers):
        raise LayoutError(
            f"{file}, row {numbers[end]}: this looks like a legend or totals under the table. If it is, set "
            f"`last_row: {numbers[end - 1]}`; if it is data, set `last_row: {numbers[-1]}`.",
            "last_row",
            numbers[end - 1],
        )
    return int(numbers[-1]) if numbers else layout.rows_above_data


def _without_padding(batch: pa.Table, header_row: Row) -> pa.Table:
    """Trims the cells, and drops empty rows and the copies of the header that joined exports hold."""
    cells = [pc.utf8_trim(column, f"{SPACES}\0") for column in batch.columns[1:]]
    lengths = reduce(pc.add, map(pc.binary_length, cells))
    keep = pc.cast(lengths, pa.bool_())
    names = [name.strip(SPACES) for name in header_row]
    if len(names) == len(cells) and pc.any(pc.equal(cells[-1], pa.scalar(names[-1], pa.string()))).as_py():
        keep = pc.and_not(keep, reduce(pc.and_, map(pc.equal, cells, names)))
    return pa.table([batch["row_number"], *cells], names=batch.column_names).filter(keep)


def _as_rows(table: pa.Table) -> dict[int, Row]:
    return {number: cells for number, *cells in zip(*(column.to_pylist() for column in table.columns), strict=True)}


def _mapped(rows: pa.Table, positions: Sequence[int]) -> pa.Table:
    blank = pa.scalar(None, pa.string())
    cells = (rows.column(position + 1) for position in positions)
    texts = {f"c{i}": pc.if_else(pc.cast(pc.binary_length(c), pa.bool_()), c, blank) for i, c in enumerate(cells)}
    return pa.table({"row_number": rows["row_number"], **texts})
