"""Sepsis cohort files in, a DuckDB warehouse of validated scores and statistics out. A research tool."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from sepsimart.python_assets.environment import rare_garbage_collection
from sepsimart.python_assets.errors import ExportError, FolderBusyError, GateError, InputError, SepsimartError

if TYPE_CHECKING:
    from collections.abc import Sequence

    import dagster
    import pandas as pd

    from sepsimart.python_assets.scorers.conformance import check_scorer
    from sepsimart.python_assets.scorers.index.estimator import BiologicalEnergyIndex
    from sepsimart.python_assets.scorers.scorer import Scorer
    from sepsimart.python_assets.stats.evaluation import Evaluation, evaluate

# These need pandas or scikit-learn, whose import takes a second that the command line should not pay.
_IMPORTED_ON_USE = {
    "BiologicalEnergyIndex": "scorers.index.estimator",
    "Evaluation": "stats.evaluation",
    "Scorer": "scorers.scorer",
    "check_scorer": "scorers.conformance",
    "evaluate": "stats.evaluation",
}

__all__ = [
    "BiologicalEnergyIndex",
    "Evaluation",
    "ExportError",
    "FolderBusyError",
    "GateError",
    "InputError",
    "Scorer",
    "SepsimartError",
    "Warehouse",
    "check_scorer",
    "dagster_definitions",
    "evaluate",
    "run",
]


class Warehouse:
    """The published warehouse in a study's folder. Each query reads the latest release."""

    def __init__(self, out: str | Path = "sepsimart-out") -> None:
        from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

        self.path = Path(out).absolute() / WAREHOUSE

    def sql(self, query: str, parameters: "Sequence[object]" = ()) -> "pd.DataFrame":
        """The result of a read-only query. `parameters` fill its question marks."""
        from sepsimart.orchestration.releases.attempts.table import open_for_query

        with open_for_query(self.path, query) as connection:
            return connection.execute(query, parameters).df()

    def explain_by_hour(self, *stay_ids: str) -> "pd.DataFrame":
        """The terms of these stays' course score at every hour: `stay_id`, `hour`, `term` and `contribution`."""
        from sepsimart.python_assets.scorers.course.by_hour import explain_by_hour

        return explain_by_hour(self.sql, stay_ids)

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path.parent)!r})"


@rare_garbage_collection()
def run(
    study: str | Path, out: str | Path = "sepsimart-out", *, force: bool = False, allow_shrink: bool = False
) -> Warehouse:
    """Refresh and publish a study, as `sepsimart run` does. What stops it raises a `SepsimartError`."""
    from sepsimart.orchestration.definitions.refresh import refresh

    refresh(Path(study), Path(out), force=force, allow_shrink=allow_shrink)
    return Warehouse(out)


@rare_garbage_collection()
def dagster_definitions(study: str | Path, out: str | Path = "sepsimart-out") -> "dagster.Definitions":
    """A study's assets, checks, job, schedule and sensor, to merge into a Dagster deployment of your own."""
    from sepsimart.orchestration.definitions.refresh import load_or_report
    from sepsimart.orchestration.definitions.schedules import scheduled_definitions

    return scheduled_definitions(load_or_report(Path(study), Path(out)), Path(out).absolute())


def __getattr__(name: str) -> object:
    if name in _IMPORTED_ON_USE:
        return getattr(import_module(f"sepsimart.python_assets.{_IMPORTED_ON_USE[name]}"), name)
    raise AttributeError(f"module 'sepsimart' has no attribute {name!r}")
