"""How a Python step declares its place in the graph."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules

import pandas as pd

from sepsimart.orchestration import steps
from sepsimart.orchestration.build import Build
from sepsimart.python_assets.study.schema import Analysis

Tables = Mapping[str, pd.DataFrame] | Iterator[tuple[str, pd.DataFrame]]
"""By table, its rows. A step with many rows yields them a frame at a time, and each is written as it comes."""

COHORT = ("stays", "marker_values", "covariate_values", "comparator_values", "int_analysis_sets", "input_checks")
"""What `Build.cohort` reads. The input gate is among them, so a blocked input stops every fit."""
DESIGN = (*COHORT, "folds", "splits")
"""What `Build.cohort` and `Build.design` read."""


@dataclass(frozen=True)
class Step:
    compute: Callable[[Build], Tables]
    title: str
    reads: Sequence[str]
    writes: Sequence[str]
    analysis: Analysis | None

    @property
    def name(self) -> str:
        return self.compute.__name__

    def run(self, build: Build) -> None:
        tables = self.compute(build)
        for table, frame in tables.items() if isinstance(tables, Mapping) else tables:
            build.write(table, frame)


def step(
    title: str, *, reads: Sequence[str], writes: Sequence[str], analysis: Analysis | None = None
) -> Callable[[Callable[[Build], Tables]], Step]:
    """Declare a step. It returns a frame for each table that it fills; where its analysis is off, they stay empty."""
    return lambda compute: Step(compute, title, reads, writes, analysis)


def all_steps() -> list[Step]:
    modules = (import_module(f"{steps.__name__}.{module.name}") for module in iter_modules(steps.__path__))
    return [value for module in modules for value in vars(module).values() if isinstance(value, Step)]
