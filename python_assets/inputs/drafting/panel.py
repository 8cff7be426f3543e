"""Chooses the markers to draft: one source for each, and only as many as most stays have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from sepsimart.python_assets.inputs.drafting.markers import Match, is_unit, match_markers, squashed
from sepsimart.python_assets.inputs.drafting.readings import Readings
from sepsimart.python_assets.inputs.drafting.sample import Column
from sepsimart.python_assets.inputs.drafting.times import moments
from sepsimart.python_assets.study.settings import MIN_COVERAGE

WINDOW_HOURS = (0, 24)
_MIN_MEASURED = 0.1
# Stricter than the input gate, since a sample may be better than the whole.
_MIN_SCORED, _MAX_IMPLAUSIBLE = 0.7, 0.08


@dataclass(frozen=True)
class Choice:
    matches: Sequence[Match]
    """The marker's column, or its codes in a long table."""
    is_in_readings: bool
    rivals: Sequence[Match]
    unit_column: Column | None = None
    left_out: str = ""
    """Why it is not in the panel."""


def choose_markers(columns: Sequence[Column], readings: Readings | None, start: Sequence[Column]) -> dict[str, Choice]:
    """A source for each marker that is found. `columns` are the stays', and `start` is their time zero."""
    unit_columns = {column.name: unit for column in columns if (unit := _unit_column(column, columns))}
    columns = [replace(c, unit=unit_columns[c.name].cells.mode()[0]) if c.name in unit_columns else c for c in columns]
    in_stays, in_readings = match_markers(columns), match_markers(readings.codes if readings else ())
    choices = {}
    for marker in {**in_stays, **in_readings}:
        if coded := [match for match in in_readings.get(marker, ()) if match.fits]:
            best, is_long = coded[0], bool(readings and readings.parts)
            # One quantity often has a code for each device or laboratory.
            same = [m for m in coded[1:] if is_long and (m.unit, m.is_doubtful) == (best.unit, False)]
            choices[marker] = Choice([best, *same], True, [m for m in coded[1:] if m not in same])
        elif found := [match for match in in_stays.get(marker, ()) if match.fits]:
            choices[marker] = Choice(found[:1], False, found[1:], unit_columns.get(found[0].column.name))
    left_out = {
        marker: f"{share:.0%} of its values are implausible in this unit"
        for marker, choice in choices.items()
        if (share := choice.matches[0].implausible_share) > _MAX_IMPLAUSIBLE
    }
    if usable := {marker: choice for marker, choice in choices.items() if marker not in left_out}:
        rare = _too_rare(_measured(usable, readings, start))
        left_out |= {marker: f"in {share:.0%} of the stays" for marker, share in rare.items()}
    return {marker: replace(choice, left_out=left_out.get(marker, "")) for marker, choice in choices.items()}


def _unit_column(column: Column, columns: Sequence[Column]) -> Column | None:
    """The column with this one's units: named after it, or following it and called "unit"."""
    name, place = squashed(column.name), columns.index(column)
    for other in columns[max(place - 3, 0) : place + 4]:
        rest = squashed(other.name).replace(name, "", 1)
        is_its_own = rest != squashed(other.name) or columns.index(other) == place + 1
        if is_its_own and rest in ("unit", "units", "uom", "u") and any(map(is_unit, other.cells.unique()[:20])):
            return other
    return None


def _measured(choices: Mapping[str, Choice], readings: Readings | None, start: Sequence[Column]) -> pd.DataFrame:
    """Whether each stay, by its row, has each marker in the window."""
    stay_rows = _stay_rows(readings, start) if readings else pd.Series(dtype=int)
    measured = {}
    for marker, choice in choices.items():
        rows = pd.concat([match.column.cells for match in choice.matches]).index
        measured[marker] = pd.Series(True, stay_rows.reindex(rows).dropna().unique() if choice.is_in_readings else rows)
    frame = pd.DataFrame(measured).notna()
    if not any(choice.is_in_readings for choice in choices.values()):
        return frame
    return frame[frame.index.isin(stay_rows)]


def _stay_rows(readings: Readings, start: Sequence[Column]) -> "pd.Series[int]":
    """For each reading in the window, the row of its stay."""
    if not (readings.stay and readings.id and readings.timing):
        return pd.Series(dtype=int)
    stays = readings.stay.cells.drop_duplicates()
    rows = readings.id.cells.map(pd.Series(stays.index, stays)).dropna().astype(int)
    hours = readings.timing.hours(moments(start).reindex(rows).set_axis(rows.index) if start else None)
    return rows[hours.reindex(rows.index).between(*WINDOW_HOURS, inclusive="left")]


def _too_rare(measured: pd.DataFrame) -> dict[str, float]:
    """The markers to leave out, rarest first, with the share of stays that have each."""
    shares = measured.mean().sort_values()
    n_rare = int((shares.iloc[:-1] < _MIN_MEASURED).sum())
    while n_rare < len(shares) - 1:
        if not (measured[shares.index[n_rare:]].mean(axis=1) >= MIN_COVERAGE).mean() < _MIN_SCORED:
            break
        n_rare += 1
    return {str(marker): share for marker, share in shares.iloc[:n_rare].items()}
