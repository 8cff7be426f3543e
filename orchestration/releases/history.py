"""Compares the new release with the published one, and carries the history forward."""

from collections.abc import Iterator
from contextlib import contextmanager

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.kept import Release
from sepsimart.python_assets.analyses.analysis import Tables
from sepsimart.python_assets.warehouse.connection import attach_warehouse, readable_copy


def record_history(draft: Draft) -> Tables:
    execute, previous = draft.database.connection.execute, draft.previous
    is_comparable = bool(previous and previous.has_stay_ids and draft.study.stays.id)
    if previous:
        with _attached(draft, previous):
            for table in ("release_history", "metric_history"):
                execute(f"insert into {table} by name from previous.{table}")
            if is_comparable:
                _list_changes(draft)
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
        [draft.release_id, draft.started_at, previous and previous.release_id, draft.model_id, is_comparable],
    )
    execute(
        """
        insert into metric_history by name
        select $1 as release_id, scorer, validation, metric, estimate, ci_low, ci_high, n_stays, n_events
        from metrics join scorers using (scorer)
        where metric in ('auroc', 'auprc', 'brier', 'calibration_slope', 'calibration_in_the_large')
            and (kind in ('index', 'learner', 'comparator') or scorer = 'marker:sofa')
        """,
        [draft.release_id],
    )
    return {}


@contextmanager
def _attached(draft: Draft, previous: Release) -> Iterator[None]:
    with readable_copy(previous.file) as file:
        attach_warehouse(draft.database.connection, file, "previous")
        try:
            yield
        finally:
            draft.database.connection.execute("detach previous; detach database if exists previous_as_stored")


def _list_changes(draft: Draft) -> None:
    draft.database.connection.execute(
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
