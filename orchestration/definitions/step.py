"""How a Python step declares its place in the graph."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pkgutil import iter_modules
from typing import Literal, TypeVar, cast

import pandas as pd

from sepsimart.orchestration.definitions import steps
from sepsimart.orchestration.definitions.build import Build
from sepsimart.python_assets.scorers.frozen.model import FrozenModel
from sepsimart.python_assets.study.schema import Analysis, Study
from sepsimart.python_assets.threads import one_blas_thread

Parts = Iterator[tuple[str, pd.DataFrame]]
Tables = Mapping[str, pd.DataFrame] | Parts
"""By table, its rows. A step with many rows yields them a frame at a time, and each is written as it comes."""
Declared = TypeVar("Declared")
Mode = Literal["fitting", "frozen"]

COHORT = ("stays", "marker_values", "covariate_values", "comparator_values", "int_analysis_sets", "input_checks")
"""What `Build.cohort` reads. The input gate is among them, so a blocked input stops every fit."""
DESIGN = (*COHORT, "folds", "splits")
"""What `Build.cohort` and `Build.design` read."""


@dataclass(frozen=True)
class Step:
    name: str
    compute: Callable[[Build], Tables]
    title: str
    reads: Sequence[str]
    writes: Sequence[str]
    analysis: Analysis | None
    only: Mode | None

    def run(self, build: Build) -> None:
        with one_blas_thread():
            tables = self.compute(build)
            for table, frame in tables.items() if isinstance(tables, Mapping) else tables:
                build.write(table, frame)

    def is_on(self, study: Study) -> bool:
        mode = "frozen" if study.frozen else "fitting"
        return self.only in (None, mode) and (self.analysis is None or study.runs(self.analysis))


@dataclass(frozen=True)
class StandIn:
    """What fills a step's tables where the study names a frozen model."""

    replaces: Step
    title: str
    compute: Callable[[Build, FrozenModel], Tables]
    reads: Sequence[str]


def step(
    title: str,
    *,
    reads: Sequence[str],
    writes: Sequence[str],
    analysis: Analysis | None = None,
    only: Mode | None = None,
) -> Callable[[Callable[[Build], Tables]], Step]:
    """Declare a step. It returns a frame for each table that it fills; where it is off, they stay empty."""
    return lambda compute: Step(compute.__name__, compute, title, reads, writes, analysis, only)


def stand_in(
    replaces: Step, title: str, *, reads: Sequence[str] = ()
) -> Callable[[Callable[[Build, FrozenModel], Tables]], StandIn]:
    """It reads what the step reads, and `reads` too."""
    return lambda compute: StandIn(replaces, title, compute, (*replaces.reads, *reads))


def all_steps() -> list[Step]:
    return _declared(Step)


def steps_of(study: Study) -> list[Step]:
    """Every step; under a frozen model, with its stand-in's work where it has one."""
    if not study.frozen:
        return all_steps()
    replaced = {
        found.replaces.name: replace(
            found.replaces, title=found.title, reads=found.reads, compute=_with_model(found.compute)
        )
        for found in _declared(StandIn)
    }
    return [replaced.get(step.name, step) for step in all_steps()]


def _with_model(compute: Callable[[Build, FrozenModel], Tables]) -> Callable[[Build], Tables]:
    """The run's own model: its file may have been replaced since Dagster loaded the steps."""
    return lambda build: compute(build, cast(FrozenModel, build.study.frozen))


def _declared(kind: type[Declared]) -> list[Declared]:
    modules = (import_module(f"{steps.__name__}.{module.name}") for module in iter_modules(steps.__path__))
    return [value for module in modules for value in vars(module).values() if isinstance(value, kind)]
