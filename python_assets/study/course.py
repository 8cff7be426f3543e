"""The settings of the course score."""

from pydantic import Field

from sepsimart.python_assets.study.section import Section

MAX_HOURS = 90 * 24


class Course(Section):
    """The risk hour by hour."""

    every_hours: int = Field(1, ge=1, le=MAX_HOURS)
    """The step of `trajectories`."""
    within_hours: int | None = Field(None, ge=1, le=MAX_HOURS)
    """For an early warning: at each hour, predict the event within this many hours. The event needs a time."""
