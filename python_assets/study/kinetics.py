"""The part of the study file for the `kinetics` analysis. Landing reads it too, to find the later values."""

from pydantic import Field

from sepsimart.python_assets.study.section import Interval, Name, Section


class Kinetics(Section):
    """Where each marker's later value is found."""

    day: float = Field(5, gt=0)
    """The day of the later value. A patient who died before it could not be measured."""
    columns: dict[Name, Name] = {}
    """By marker, the column of the stays with its later value, in the marker's own unit."""
    window_hours: Interval | None = None
    """A second window, for the markers that come from the measurements."""
