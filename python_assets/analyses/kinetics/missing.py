"""Counts the stays without a later value, and why. The sickest die before it, so a change describes survivors only."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.sample import Row
from sepsimart.python_assets.study.schema import Study


def later_days(study: Study) -> dict[str, float]:
    """The day of each marker's later value. For a second window it is the window's start, unless `day` is given."""
    settings, days = study.kinetics, {}
    for marker in study.panel:
        if marker.name in settings.columns:
            days[marker.name] = settings.day
        elif settings.window_hours and marker.name in study.markers and study.markers[marker.name].codes:
            days[marker.name] = settings.day if "day" in settings.model_fields_set else settings.window_hours[0] / 24
    return days


def missing_later(cohort: Cohort, later: pd.DataFrame, days: Mapping[str, float]) -> pd.DataFrame:
    """A row per marker, and a last one for the stays without any later value."""
    is_missing = later.isna()
    rows = [{"marker": name} | _reasons(cohort, is_missing[name].to_numpy(), day) for name, day in days.items()]
    if rows:
        rows.append({"marker": None} | _reasons(cohort, is_missing.all(axis=1).to_numpy(), min(days.values())))
    return pd.DataFrame(rows)


def _reasons(cohort: Cohort, is_missing: Flags, day: float) -> Row:
    follow_up = cohort.stays["follow_up_days"].to_numpy(dtype=float)
    ends_in_event = (cohort.stays["survival_event"].to_numpy(dtype=float) == 1) | cohort.members("event_in_window")
    had_event = ends_in_event & (follow_up < day)
    is_ruled_out = (cohort.stays["outcome_status"] == "competing").to_numpy()
    was_free = np.where(np.isnan(follow_up), cohort.outcome == 0, is_ruled_out | (follow_up >= day))
    is_timed = not np.isnan(follow_up).all()
    return {
        "day": day,
        "n_stays": len(cohort),
        "n_missing": is_missing.sum(),
        "n_event_before": (is_missing & had_event).sum() if is_timed else np.nan,
        "n_event_free": (is_missing & was_free).sum(),
        "n_status_unknown": (is_missing & ~had_event & ~was_free).sum(),
        "note": None if is_timed else "without outcome.days or dates, nothing says when an event happened",
    }
