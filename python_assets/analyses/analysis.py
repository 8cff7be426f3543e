"""How an analysis is declared. Each folder beside this file holds one, as `ANALYSIS` in its `__init__.py`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import signature
from pkgutil import iter_modules
from typing import TYPE_CHECKING, TypeAlias

from sepsimart.python_assets import analyses

if TYPE_CHECKING:
    import pandas as pd

    from sepsimart.python_assets.study.schema import Study

Tables: TypeAlias = "Mapping[str, pd.DataFrame]"
"""The rows of each table, by its name. A table that is left out stays empty."""
Parts: TypeAlias = "Iterator[tuple[str, pd.DataFrame]]"
"""A table's name and some of its rows. Each part is written as it is yielded, so large tables need little memory."""

_COHORT = ("stays", "marker_values", "covariate_values", "comparator_values", "int_analysis_sets", "int_stays")
_NOT_TABLES: dict[str, tuple[str, ...]] = {
    "study": (),
    "progress": (),
    # The input gate's table is among them, so that nothing is fitted on an input that it blocked.
    "cohort": (*_COHORT, "input_checks"),
    "design": ("folds", "splits"),
    "draft": (),
}
"""The parameters that name no table, and the tables that they are made from."""


@dataclass(frozen=True)
class Step:
    """A plain function, and the tables that it returns.

    Its parameters say what it reads: `study`, `cohort`, `design`, `progress`, or a table by its name. A table
    comes as the parameter is annotated: a `DataFrame`, or a `DuckDBPyRelation`, which loads only what is asked of it.
    """

    function: "Callable[..., Tables | Parts]"
    title: str
    """Shown while it runs."""
    writes: Sequence[str]
    after: Sequence[str] = ()
    """Tables that must be written first, besides those that its parameters name."""

    @property
    def parameters(self) -> dict[str, type]:
        return {name: parameter.annotation for name, parameter in signature(self.function).parameters.items()}

    @property
    def inputs(self) -> dict[str, type]:
        """The parameters that are tables."""
        return {name: kind for name, kind in self.parameters.items() if name not in _NOT_TABLES}

    @property
    def reads(self) -> list[str]:
        named = (table for name in self.parameters for table in _NOT_TABLES.get(name, (name,)))
        return list(dict.fromkeys([*named, *self.after]))


@dataclass(frozen=True)
class Analysis:
    """Loading a study imports every declaration, so the heavy part is apart from it, in the folder's `steps.py`."""

    name: str
    """The folder's name."""
    is_on: "Callable[[Study], bool]" = lambda study: True

    def steps(self, study: "Study") -> list[Step]:
        """What runs for this study. The tables of an analysis that is off stay empty."""
        return list(import_module(f"{analyses.__name__}.{self.name}.steps").steps(study)) if self.is_on(study) else []


@cache
def all_analyses() -> list[Analysis]:
    folders = (found.name for found in iter_modules(analyses.__path__) if found.ispkg)
    return [import_module(f"{analyses.__name__}.{folder}").ANALYSIS for folder in folders]
