"""How an analysis is declared. Each folder beside this file holds one, as `ANALYSIS` in its `__init__.py`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING, TypeAlias

from sepsimart.python_assets import analyses
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.section import Section

if TYPE_CHECKING:
    import pandas as pd

    from sepsimart.python_assets.display.release import Release
    from sepsimart.python_assets.display.section import PageSection
    from sepsimart.python_assets.suppression.columns import Rule

Tables: TypeAlias = "Mapping[str, pd.DataFrame]"
"""The rows of each table, by its name. A table that is left out stays empty."""
Parts: TypeAlias = "Iterator[tuple[str, pd.DataFrame]]"
"""A table's name and some of its rows. Each part is written as it is yielded, so large tables need little memory."""

_COHORT = (
    *("stays", "marker_values", "covariate_values", "comparator_values", "int_analysis_sets", "int_stays"),
    *("course_readings", "int_course_stays"),
)
_NOT_TABLES: dict[str, tuple[str, ...]] = {
    "study": (),
    "progress": (),
    # The input gate's table is among them, so that nothing is fitted on an input that it blocked.
    "cohort": (*_COHORT, "input_checks"),
    "design": ("folds", "splits"),
    "draft": (),
}
"""The parameters that name no table, and the tables that they are made from."""
_READ_BY_NO_STEP = ("labels", "display_units", "scenarios", "expectations", "dbt")
AFTER_THE_FITS = frozenset({"survival", "robustness", "kinetics", "subgroups", "gates", "validation.bootstrap"})
"""The analyses and keys that only describe or check what was fitted."""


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
    ignores: Collection[str] = ()
    """Analyses and keys that its `study` lacks, so that changing them does not make it run again."""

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

    @property
    def data_read(self) -> set[str]:
        """The tables whose rows can change its result. `int_stays` orders the stays, and the gate only stops it."""
        return ({*self.reads, "int_stays"} - {"input_checks"}) | self.inputs.keys()

    def view_of(self, study: Study) -> Study:
        """The study as the step is given it. It cannot read what is left out, so its result cannot depend on that."""
        analyses = [name for name in study.analyses_run if name not in self.ignores]
        return study.model_copy(update={"analyses": analyses}).without(*_READ_BY_NO_STEP, *self.ignores)


@dataclass(frozen=True)
class Analysis:
    """What a study file needs to know of an analysis, and the way to the rest of its folder.

    Loading a study imports every declaration. So `steps.py`, `sharing.py` and `section.py`, which need large libraries,
    are imported only on use. The folder's YAML files declare its tables.
    """

    name: str
    """The folder's name, which a study lists in `analyses`, and the key of its settings."""
    settings: type[Section] | None = None
    builds_on: Sequence[str] = ()
    """Analyses that a study must run with it."""
    problems: Callable[[Study], Iterable[str]] = lambda study: ()
    """A message for each fault of the study, whether or not the analysis runs."""
    by_default: Callable[[Study], bool] = lambda study: False
    """Whether it runs where the study has no `analyses`."""
    fits_scorers: bool = False
    """Under a frozen model, such an analysis runs only if the model holds its scorers."""
    is_on: Callable[[Study], bool] | None = None
    """Only for a fixed part of a run, which `analyses` cannot name: whether the study needs it."""
    order: int = 100
    """Its place in lists of the analyses, and in the report's methods."""

    @property
    def is_optional(self) -> bool:
        return self.is_on is None

    def runs(self, study: Study) -> bool:
        if study.only_derives:
            return False
        if self.is_on:
            return self.is_on(study)
        if study.frozen and self.fits_scorers:
            return self.name in (study.frozen.analyses.intersection(study.analyses_named) or study.frozen.analyses)
        return self.name in study.analyses_named if study.analyses else self.by_default(study)

    def is_in(self, release: "Release") -> bool:
        return release.ran(self.name) if self.is_optional else not release.only_derives

    def steps(self, study: Study) -> list[Step]:
        """What runs for this study. The tables of an analysis that is off stay empty."""
        module = self._module("steps") if self.runs(study) else None
        return list(module.steps(study)) if module else []

    @property
    def sharing_rules(self) -> "Mapping[str, Rule]":
        return module.RULES if (module := self._module("sharing")) else {}

    @property
    def section(self) -> "PageSection | None":
        return module.SECTION if (module := self._module("section")) else None

    def _module(self, name: str) -> ModuleType | None:
        path = f"{analyses.__name__}.{self.name}.{name}"
        return import_module(path) if find_spec(path) else None


def always(study: Study) -> bool:
    return True


@cache
def all_analyses() -> list[Analysis]:
    folders = (found.name for found in iter_modules(analyses.__path__) if found.ispkg)
    declared = [import_module(f"{analyses.__name__}.{folder}").ANALYSIS for folder in folders]
    return sorted(declared, key=lambda analysis: analysis.order)
