"""A check measures something in the working database, and says within which limits it must lie."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.errors import GateError, SepsimartError
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.study.schema import Study

TOLERANCE = 1e-9
MIN_STAYS_TO_COMPARE = 30
"""A frozen model may score a handful of stays, which say little about a cohort's coverage or units."""


class Evidence(Protocol):
    """What a check may look at."""

    study: Study

    @property
    def cohort(self) -> Cohort: ...

    def query(self, sql: str, parameters: Sequence[object] = ()) -> pd.DataFrame: ...


Measure = Callable[[Evidence], pd.DataFrame]
Explain = Callable[[Evidence, pd.DataFrame], str]


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    """What is observed."""
    measure: Measure
    """A small frame: `observed`, `at_least` or `at_most`, and optionally `subject` and `limit_changed`."""
    explain: Explain | None = None
    """Given the failed rows: the place, the cause and the fix. Without it, the failure is told as our own fault."""
    applies: Callable[[Study], bool] = lambda study: True
    blocks: Callable[[Study], bool] = lambda study: True
    error: type[SepsimartError] = GateError


def none_of(sql: str) -> Measure:
    """A query whose `observed` counts things that must not exist."""
    return lambda evidence: evidence.query(sql).assign(at_most=0)


def negligible(sql: str) -> Measure:
    """A query whose `observed` is a difference that only rounding may explain."""
    return lambda evidence: evidence.query(sql).assign(at_most=TOLERANCE)


def is_new(evidence: Evidence) -> Flags:
    """For each stay of the cohort, whether it came after the release that the frozen model was made from."""
    return evidence.query(
        """
        select coalesce(role = 'readmission', true) as is_new
        from int_stays left join recognised_stays using (stay_id) order by position
        """
    )["is_new"].to_numpy()


def is_fitting(study: Study) -> bool:
    return not study.frozen


def runs_index(study: Study) -> bool:
    return study.runs("index")
