"""Explains stays hour by hour, from the readings and the fits that a warehouse holds."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.scorers.course.follow_up import every_hour
from sepsimart.python_assets.scorers.course.model import CourseModel

Query = Callable[[str, Sequence[object]], pd.DataFrame]
"""Runs SQL with parameters."""
COLUMNS = ["stay_id", "hour", "term", "contribution"]


def explain_by_hour(query: Query, stay_ids: Sequence[str], hours: Sequence[int] | None = None) -> pd.DataFrame:
    """A row per stay, hour and term. An hour's contributions add up to the stay's risk score in `trajectories`.

    It has every whole hour at which a stay was at risk, or those of them that are in `hours`.
    """
    stays = query(
        """
        select stay_id, last_hour, coalesce(fold, 0) as fold
        from course_stays left join (from folds where repetition = 1) using (stay_id)
        where last_hour is not null and stay_id in (select unnest(?::varchar[])) order by stay_id
        """,
        [list(stay_ids)],
    )
    parts = []
    for fold, own in stays.groupby("fold"):
        [state] = query("select state from course_states where fold = ?", [int(str(fold))])["state"]
        model = CourseModel.model_validate_json(state)
        rows, at = every_hour(own["last_hour"].to_numpy(np.int64), np.full(len(own), max(model.start, 0) + 1), 1)
        wanted = np.isin(at, at if hours is None else hours)
        positions, at = rows[wanted], at[wanted]
        terms = model.terms(readings_of(query, own["stay_id"].tolist(), model.start), positions, at)
        terms.index = pd.MultiIndex.from_arrays([own["stay_id"].to_numpy()[positions], at], names=COLUMNS[:2])
        parts.append(terms.melt(var_name="term", value_name="contribution", ignore_index=False).reset_index().dropna())
    return stack(parts).reindex(columns=COLUMNS).sort_values(COLUMNS[:3], ignore_index=True)


def readings_of(query: Query, stay_ids: Sequence[str], start: int) -> Readings:
    """A stay's position is its place in the list. `start` is the hour at which the window opens."""
    found = query(
        """
        select position, variable, hours, value, level from course_readings
        join (select unnest($1::varchar[]) as stay_id, unnest(range(len($1::varchar[]))) as position) using (stay_id)
        """,
        [list(stay_ids)],
    )
    variables = (
        (str(name), rows.assign(value=rows["level"].astype(object)) if rows["level"].notna().any() else rows)
        for name, rows in found.groupby("variable")
    )
    return Readings(variables, len(stay_ids), start)
