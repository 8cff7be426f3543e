"""A check measures something in the working database, and says what it expects of that."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from sepsimart.expectations.rules import Between, Rule
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import GateError, SepsimartError
from sepsimart.python_assets.study.schema import Study

MIN_STAYS_TO_COMPARE = 30
"""A frozen model may score a handful of stays, which say little about a cohort's coverage or units."""

Measure = Callable[[WorkingDatabase], pd.DataFrame]
Explain = Callable[[WorkingDatabase, pd.DataFrame], str]


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    """What is observed."""
    measure: str | Measure
    """A query or a function that gives the frame to validate."""
    explain: Explain | None = None
    """Given the failed rows, the place, the cause and the fix. Without it, the user is asked to report a fault."""
    expect: Rule = field(default_factory=Between)
    applies: Callable[[Study], bool] = lambda study: True
    blocks: Callable[[Study], bool] = lambda study: True
    error: type[SepsimartError] = GateError
    place: str = ""
    """A query for a sentence on where in the files it failed. That goes into the warehouse, and into no message."""
    suite: str | None = None
    """The suite under which Data Docs show it, where several checks share one. By default it is GATE.NAME."""


def is_fitting(study: Study) -> bool:
    return not study.frozen


def runs_index(study: Study) -> bool:
    return study.runs("index")


def needs_index(study: Study) -> bool:
    """False where the index only comes along with `course`, which also scores stays with few markers."""
    return runs_index(study) and (set(study.analyses_run) != {"index", "course"} or "index" in (study.analyses or ()))
