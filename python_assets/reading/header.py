"""A table's column names, and how the study file's names are matched to them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from sepsimart.python_assets.errors import InputError, did_you_mean


def folded(name: str) -> str:
    """A name without its case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


@dataclass(frozen=True)
class Header:
    names: Sequence[str]

    def positions(self, columns: Sequence[str], file: str) -> list[int]:
        """Where each column is. Reports every column that is missing or ambiguous."""
        known = [folded(name) for name in self.names]
        problems = []
        for column in dict.fromkeys(columns):
            if folded(column) not in known:
                nearest = did_you_mean(column, [name for name in self.names if any(map(str.isalpha, name))])
                problems.append(f"there is no column {column!r}.{nearest}")
            elif known.count(folded(column)) > 1:
                problems.append(f"several columns are called {column!r}. Rename all but one.")
        if problems:
            raise InputError("\n".join(f"{file}: {problem}" for problem in problems))
        return [known.index(folded(column)) for column in columns]
