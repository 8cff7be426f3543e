"""A table's column names, and how the study file's names are matched to them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import pyarrow as pa

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.reading.limits import MAX_COLUMNS


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A name without its case, its stray spaces, and the quotes that a space after the separator leaves on."""
    visible = unicodedata.normalize("NFKC", name).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(re.sub(r'^\s*"(.*)"\s*$', r"\1", visible).casefold().split())


def refuse_too_many_columns(n_columns: int, file: str) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"{file}: it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")


@dataclass(frozen=True)
class Header:
    labels: Sequence[Sequence[str]]
    """For each column, the names it answers to: one, or several under two header rows."""
    may_be_quoted: bool = True
    """False where the row may hold a patient's values, which no message may repeat."""
    advice: str = ""
    """What else to try when a column is not found."""

    @classmethod
    def of(cls, names: Iterable[str]) -> Self:
        return cls([(name,) for name in names])

    def find(self, column: str) -> list[int]:
        """The columns of that name. Case decides only between names that differ in nothing else."""
        alike = [i for i, labels in enumerate(self.labels) if folded(column) in map(folded, labels)]
        return [i for i in alike if column in map(str.strip, self.labels[i])] or alike

    def positions(self, columns: Sequence[str], file: str) -> list[int]:
        """Where each column is. Reports every column that is missing or ambiguous."""
        refuse_too_many_columns(len(self.labels), file)
        found = {column: self.find(column) for column in columns}
        problems = [self._problem(column, places) for column, places in found.items() if len(places) != 1]
        if problems:
            raise InputError("\n".join(f"{file}: {line}" for line in (*problems, self.advice) if line))
        return [found[column][0] for column in columns]

    def _problem(self, column: str, places: Sequence[int]) -> str:
        known = [label for labels in self.labels for label in labels if self.may_be_quoted]
        if not places:
            return f"there is no column {column!r}.{did_you_mean(column, known)}"
        fuller = [self.labels[i][-1] for i in places if len(self.find(self.labels[i][-1])) == 1]
        fix = f"Use {' or '.join(map(repr, fuller))}." if fuller and self.may_be_quoted else "Rename all but one."
        return f"columns {' and '.join(str(i + 1) for i in places)} are each called {column!r}. {fix}"


@dataclass(frozen=True)
class OpenTable:
    """An opened table of any format: its header, and a way to read its rows."""

    header: Header
    read: Callable[[Sequence[int]], Iterator[pa.Table]]
    """Streams `row_number` and the text of the columns at these positions, as `c0`, `c1`, ..."""
