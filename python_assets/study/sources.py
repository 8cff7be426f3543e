"""The part of the study file that says where a table is and how it is written."""

from typing import Literal

from pydantic import Field

from sepsimart.python_assets.study.section import Codes, Section


class Source(Section):
    """What `stays` and `measurements` share."""

    path: str = Field(min_length=1)
    """The file, relative to the study file."""
    missing: Codes = []
    """More spellings of "missing", such as 999."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, for a file whose numbers leave it open."""
    date_format: Literal["day_first", "month_first"] | None = None
    """The order in dates such as 01/02/2025, for a file whose dates leave it open."""
