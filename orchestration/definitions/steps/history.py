"""Compares the new release with the published one, and carries the history forward."""

from collections.abc import Iterator
from contextlib import contextmanager

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import Tables, step
from sepsimart.orchestration.releases.kept import Release
from sepsimart.python_assets.warehouse.connection import attach_warehouse, readable_copy
from sepsimart.python_assets.warehouse.tables import published_tables

_HISTORY = ("release_history", "metric_history", "stay_changes")
_PARAMETERS = [table.name for table in published_tables() if table.meta.get("parameters")]


@step("Recording the history", reads=("stays", "scores", "metrics", "scorers", *_PARAMETERS), writes=_HISTORY)
def record_history(build: Build) -> Tables:
    execute, previous = build.connection.execute, build.previous
    is_comparable = bool(previous and previous.has_stay_ids and build.study.stays.id)
    if previous:
        with _attached(build, previous):
            for table in ("release_history", "metric_history"):
                execute(f"insert into {table} by name from previous.{table}")
            if is_comparable:
                _list_changes(build)
    execute(
        """
        insert into release_history by name
        select $1 as release_id, $2::timestamp as published_at, $3::varchar as previous_release_id, $4 as model_id,
            stays.*, changes.*
        from (
            select count(*) as n_stays, count(outcome) as n_outcome_known,
                count(*) filter (outcome = 1) as n_events
            from stays
        ) as stays
        left join (
            select count(*) filter (change = 'added') as n_added, count(*) filter (change = 'removed') as n_removed,
                count(distinct stay_id) filter (change = 'rescored') as n_rescored
            from stay_changes
        ) as changes on $5
        """,
        [build.release_id, build.started_at, previous and previous.release_id, build.model_id, is_comparable],
    )
    execute(
        """
        insert into metric_history by name
        select $1 as release_id, scorer, validation, metric, estimate, ci_low, ci_high, n_stays, n_events
        from metrics join scorers using (scorer)
        where metric in ('auroc', 'auprc', 'brier', 'calibration_slope', 'calibration_in_the_large')
            and (kind in ('index', 'learner', 'comparator') or scorer = 'marker:sofa')
        """,
        [build.release_id],
    )
    return {}


@contextmanager
def _attached(build: Build, previous: Release) -> Iterator[None]:
    with readable_copy(previous.file) as file:
        attach_warehouse(build.connection, file, "previous")
        try:
            yield
        finally:
            build.connection.execute("detach previous; detach database if exists previous_as_stored")


def _list_changes(build: Build) -> None:
    build.connection.execute(
        """
        insert into stay_changes by name
        select stay_id, 'added' as change from stays anti join previous.stays using (stay_id)
        union all
        select stay_id, 'removed' from previous.stays anti join stays using (stay_id);

        insert into stay_changes by name
        select stay_id, 'rescored' as change, scorer, old.risk_score as previous_risk_score, new.risk_score
        from previous.scores as old full join scores as new using (scorer, stay_id)
        where not coalesce(abs(old.risk_score - new.risk_score) <= 1e-9, false)
            and stay_id not in (select stay_id from stay_changes)
            and scorer in (select scorer from scorers intersect select scorer from previous.scorers)
        """
    )
