"""The part of the study file that says where a table is and how it is written."""

import re
from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, WrapValidator, model_validator

from sepsimart.python_assets.study.section import Codes, Name, Section

MAX_ROWS_ABOVE_DATA = 100
SERVER_PREFIXES = ("postgresql://", "postgres://")
RowAboveData = Annotated[int, Field(ge=1, le=MAX_ROWS_ABOVE_DATA)]
RowsAboveData = Annotated[list[RowAboveData], Field(min_length=1)]


def _one_message(message: str) -> WrapValidator:
    """A validator that gives one message for a key with several forms, where pydantic would give one each."""

    def validated(value: object, validate: Callable[[object], object]) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(message) from None

    return WrapValidator(validated)


DateColumns = Annotated[Name | tuple[Name, Name], _one_message("give a column, or [date column, time column]")]
HeaderRows = Annotated[
    RowAboveData | RowsAboveData,
    _one_message(f"give a number of rows from 1 to {MAX_ROWS_ABOVE_DATA}, or a list of such rows"),
]


def without_password(path: str) -> str:
    if re.match(r"[\w+]+://([^/@:]*:.*@|.*[?&](ssl)?password=)", path):
        raise ValueError("keep the password out of the address; set PGPASSWORD in the environment instead")
    return path


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is no known encoding; examples are utf-8, windows-1250 and shift_jis") from None
    return name


class Source(Section):
    """What `stays` and `measurements` share."""

    path: Annotated[str, Field(min_length=1), AfterValidator(without_password)]
    """A file or a pattern, relative to the study file, or a postgresql:// address. In a pattern, {name} makes that
    part of each file's name a column."""
    table: Name | None = None
    """The table or view in a DuckDB file, in PostgreSQL or with `path: spark-catalogue`, as `name` or `schema.name`."""
    sheet: Name | None = None
    """The workbook's sheet, where several hold the columns."""
    header_rows: HeaderRows | None = None
    """How many rows lie above the data, titles included; or the rows that hold the header, such as [3, 4]."""
    last_row: int | None = Field(None, ge=2)
    """The table's last row, where a legend or totals follow it."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """A text file's encoding, where it is not UTF-8: windows-1252 or utf-16, for example."""
    fill_down: bool | None = None
    """Whether a row with a blank id continues the row above, as in a sheet with several rows for each patient."""
    missing: Codes = []
    """More spellings of "missing", such as 999."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, for a file whose numbers leave it open."""
    date_format: Literal["day_first", "month_first", "year_first"] | None = None
    """The order in dates such as 01/02/2025 or 25/12/31, for a file whose dates leave it open."""

    @property
    def is_on_server(self) -> bool:
        return self.path.startswith(SERVER_PREFIXES)

    @property
    def is_in_catalogue(self) -> bool:
        return self.path == "spark-catalogue"

    @property
    def last_header_row(self) -> int | None:
        return max(self.header_rows) if isinstance(self.header_rows, list) else self.header_rows

    @model_validator(mode="after")
    def _is_placed(self) -> Self:
        if "://" in self.path and not self.is_on_server:
            raise ValueError("`path` is a file or a postgresql:// address; download other files first")
        if (self.is_on_server or self.is_in_catalogue) and not self.table:
            raise ValueError("a `path` to PostgreSQL or to Spark's catalogue needs `table`")
        if (self.is_on_server or self.is_in_catalogue) and self.fill_down:
            raise ValueError("`fill_down` needs a file, since a database keeps its rows in no order")
        if self.last_row and self.last_row <= (self.last_header_row or 0):
            raise ValueError("`last_row` must lie below `header_rows`")
        return self
