"""Refuses a file of visits in which events would be lost, because those who died have no row for the last visit."""

from collections import defaultdict
from collections.abc import Mapping

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.landing.rows import code_key
from sepsimart.python_assets.inputs.reading.likeness import MISSING
from sepsimart.python_assets.study.schema import Study

_MAX_ROWS_SHOWN = 10


def refuse_events_at_other_visits(
    database: LandingDatabase, study: Study, visits: str, stay_id: str, outcome: str, keep: Mapping[str, str]
) -> None:
    """`visits` is the stays with `visit_number`. The other arguments are SQL for its cells, `keep`'s by column."""
    stays, wanted = study.stays, study.visit_number(study.outcome.at)
    listed = [set(map(code_key, stays.keep[column])) for column in keep]
    blank, positive = {"", *MISSING, *map(code_key, stays.missing)}, set(map(code_key, study.outcome.positive))
    cells = ", ".join(f"coalesce({cell}, '')" for cell in (stay_id, outcome, *keep.values()))
    in_cohort, answered, events = set(), set(), defaultdict(list)
    for row, visit, *texts in database.rows(f"select row_number, visit_number, {cells} from {visits}"):
        stay, (code, *kept) = texts[0].removesuffix(".0"), map(code_key, texts[1:])
        if any(cell not in values and (cell or visit == 0) for cell, values in zip(kept, listed, strict=True)):
            continue
        if visit == 0:
            in_cohort.add(stay)
        if visit == wanted and (code not in blank or code in positive):
            answered.add(stay)
        elif code in positive or (not positive and code not in blank):
            events[stay].append(row)
    if rows := sorted(min(events[stay]) for stay in (in_cohort & events.keys()) - answered):
        shown = ", ".join(map(str, rows[:_MAX_ROWS_SHOWN])) + " and more" * (len(rows) > _MAX_ROWS_SHOWN)
        raise InputError(
            f"{stays.path}, row{'s' * (len(rows) > 1)} {shown}: {len(rows)} of the stays have the event at another "
            "visit, and no outcome at `outcome.at`, so leaving them out would lower the event rate. Give each its "
            "outcome in a row for that visit. If the other visit is too late to count, list the visits that do under "
            f"`stays.keep`, as {{{stays.visit}: [...]}}."
        )
