"""Stages the readings of new and changed stays alone, and takes the other stays' rows from the last run.

The dbt models are those of a run from nothing. They are built while `raw_readings` holds only the changed stays.
"""

from collections.abc import Sequence

from sepsimart.orchestration.definitions.dbt_runner import DbtProject, Outcome
from sepsimart.orchestration.definitions.graph import upstream
from sepsimart.orchestration.increments.new_files import forget_rows
from sepsimart.orchestration.increments.tables import (
    BY_ROW,
    BY_STAY,
    CHANGED,
    IS_CHANGED,
    KEPT,
    MAX_CHANGED_SHARE,
    MERGED,
    PARSED_TEXTS,
)
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.arrays import Progress

# All that a stay's row contributes to its readings and summaries: if this differs from last night, the stay is staged
# again. The row's place in its file matters only where a derived value records it.
_STAYS = """
    with first_inputs as (
        select input.field_id from marker_derivations
        join study_fields as derived on marker = derived.catalogue_marker and derived.is_derived
        join study_fields as input on first_input = input.name
    ),
    cells as (
        select main_row as stay_row, field_id, is_later, value, qualifier, level,
            if(field_id in (from first_inputs), (file_number, row_number), null) as place
        from "{0}stg_stay_cells" as cell join "{0}stg_stay_rows" using (stay_row)
        where cell.status = 'used' and role in ('marker', 'covariate', 'comparator', 'criterion')
    )
    select stay_key, stay_id, zero_day, zero_clock, zero_zone,
        sum(hash(hash(field_id, is_later, value, qualifier, level, place)))
    from "{0}stg_files__stays" left join cells using (stay_row) group by all
"""


def build_changed_stays(
    project: DbtProject, names: Sequence[str], database: WorkingDatabase, progress: Progress
) -> list[Outcome]:
    """Build these models, among which are the merged ones."""
    following, leading = project.downstream(MERGED) | {*MERGED}, upstream(MERGED, project.parents)
    outcomes = project.build([name for name in names if name not in following], database.folder)
    n_changed, n_stays = _add_changed_rows(database), database.count("stg_files__stays")
    if n_changed <= MAX_CHANGED_SHARE * n_stays and not _has_new_meanings(database):
        progress(f"Staging the readings of {n_changed:,} new or changed stays, of {n_stays:,}")
        _narrow(database)
        outcomes += project.build(sorted(following & leading), database.folder)
        _merge(database)
        following -= leading
    return outcomes + project.build([name for name in names if name in following], database.folder)


def _add_changed_rows(database: WorkingDatabase) -> int:
    """Add the stays whose own row is new, changed or gone. Returns how many of today's stays have changed."""
    database.connection.execute(
        f"""
        insert into {CHANGED}
        with old as ({_STAYS.format(KEPT)}), new as ({_STAYS.format("")})
        select stay_key from ((from old except from new) union all (from new except from old))
        """
    )
    return len(database.query(f"select 1 from stg_files__stays where {IS_CHANGED}"))


def _has_new_meanings(database: WorkingDatabase) -> bool:
    """Whether a text of the last run is now read in another way, as when a new file settles the order of its dates."""
    for table, text in PARSED_TEXTS.items():
        meanings = "select columns(lambda name: name <> 'n_cells') from"
        revised = f"""({meanings} {table} except {meanings} "{KEPT}{table}") semi join "{KEPT}{table}" using ({text})"""
        if len(database.query(f"select 1 from {revised} limit 1")):
            return True
    return False


def _narrow(database: WorkingDatabase) -> None:
    database.connection.execute(
        f"""
        alter table raw_readings rename to "{KEPT}raw_readings";
        create table raw_readings as from "{KEPT}raw_readings" where {IS_CHANGED}
        """
    )


def _merge(database: WorkingDatabase) -> None:
    """Make the merged models and `raw_readings` whole again."""
    execute = database.connection.execute
    forget_rows(database.connection, "raw_readings")
    for table in BY_ROW:
        execute(f'insert into "{KEPT}{table}" from {table}')
    for table in ("raw_readings", *BY_ROW):
        execute(f'drop table {table}; alter table "{KEPT}{table}" rename to {table}')
    unchanged = f"""
        select old.stay_number as old_number, new.stay_number as new_number
        from "{KEPT}int_source_stays" as old join int_source_stays as new using (stay_id) where not {IS_CHANGED}
    """
    # What was just built for an unchanged stay came from its cells alone, without its readings.
    for table in BY_STAY:
        execute(
            f"""
            delete from {table} where stay_number in (select new_number from ({unchanged}));
            insert into {table} select kept.* replace (new_number as stay_number)
            from "{KEPT}{table}" as kept join ({unchanged}) on stay_number = old_number
            """
        )
