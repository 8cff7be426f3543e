"""The input gate's checks that the outcome's dates can be read, and that a column of hours holds hours."""

import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.working_database import WorkingDatabase

MAX_ROWS_SHOWN = 10
_SMALLER_UNITS = {"hours": "minutes", "minutes": "seconds"}
# Ambiguous cells have a check of their own, and a negative follow-up was read well enough.
_UNUSABLE_FOLLOW_UP = """
    select field, file, row_number from input_issues
    where field in (
            'outcome.days', 'outcome.event_date', 'outcome.last_contact',
            'stays.died_at', 'stays.left_hospital_at', 'stays.last_contact'
        )
        and reason <> 'negative_follow_up' and reason not like 'ambiguous%'
"""


def _ask_for_corrections(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    lines = []
    for (field, file), cells in database.query(f"{_UNUSABLE_FOLLOW_UP} order by all").groupby(["field", "file"]):
        rows = ", ".join(map(str, cells["row_number"][:MAX_ROWS_SHOWN])) + " and more" * (len(cells) > MAX_ROWS_SHOWN)
        is_event = field in ("outcome.event_date", "stays.died_at")
        meaning = "that there was no event" if is_event else "that nothing is known"
        lines.append(
            f"{file}, row{'s' * (len(cells) > 1)} {rows}: `{field}` cannot be read in {len(cells)} of the stays, and "
            "leaving them out would change the event rate. Correct those cells. "
            f"Only if such a text means {meaning}, list it under `stays.missing`."
        )
    return "\n".join(lines)


FOLLOW_UP_IS_READABLE = Check(
    "follow_up_is_readable",
    "Cells of the outcome's days or dates that are filled but cannot be used",
    f"select count(*) as observed from ({_UNUSABLE_FOLLOW_UP})",
    _ask_for_corrections,
    Between("number of unusable cells", at_most=0),
    applies=lambda study: study.outcome.has_follow_up,
)


def smaller_unit_sentence(key: str, share: float) -> str:
    unit = key.removeprefix("measurements.")
    smaller = _SMALLER_UNITS[unit]
    return (
        f"The column under `{key}` looks like {smaller}: as {unit}, it puts {share:.0%} of the readings "
        f"over a week from time zero. If it does hold {smaller}, change that key to `{smaller}`."
    )


HOURS_LOOK_LIKE_HOURS = Check(
    "hours_look_like_hours",
    "The share of readings that are over a week from time zero, and far beyond the windows",
    """
    select name as subject, share_far_off as observed from stg_far_readings, study_fields
    where role = 'time' and share_far_off is not null
    """,
    lambda database, failed: smaller_unit_sentence(failed["subject"].iloc[0], failed["observed"].sum()),
    Between("share of readings", at_most=0.5),
    applies=lambda study: bool(study.measurements and study.measurements.offsets.keys() & _SMALLER_UNITS),
    # An export of long stays looks the same.
    blocks=lambda study: False,
)
