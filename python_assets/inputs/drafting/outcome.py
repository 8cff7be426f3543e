"""Guesses the outcome, its codes and its follow-up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import squashed
from sepsimart.python_assets.inputs.drafting.sample import Column
from sepsimart.python_assets.inputs.drafting.times import moments

_DEATH = "death|died|dead|mortal|expire|deceased|exitus|verstorben|fallecido|deces"
_SURVIVAL = "surviv|alive"
_OTHER_OUTCOME = "outcome|event|sepsis|vitalstatus|dischargestatus|disposition|^status$|^label$"
_NO_OUTCOME = r"redcap.*|eventname|.*(complete|type)|.*(cause|place).*"
_DEAD_CODE = f"{_DEATH}|nonsurviv|notsurviv|notalive"
_NEGATED_DEATH = f"(not?|non)({_DEATH})"
_UNKNOWN_CODE = r"unknown|unk|notknown|missing|lost.*|ltfu|withdr.*|unbekannt"
_YES, _NO = {"1", "yes", "y", "true", "t", "ja", "si", "oui"}, {"0", "no", "n", "false", "f", "nein", "non"}
_MAX_CODES = 6

_FOLLOW_UP = r"t|d?time|days|(follow|fu|surv|os).*(time|days)|followup|survival|(days|time)to(death|event)|daysfollowed"
_LENGTH_OF_STAY = r"(hosp|hospital|icu)?(los|lengthofstay|staydays)(hosp|hospital|icu)?(days)?|(hospital|icu)days"
_DATE = "(date|time|datetime|dt|at)"
_DEATH_DATE = rf"dod|({_DEATH})({_DATE}|on)?|{_DATE}(of)?({_DEATH})"
_DISCHARGE_DATE = rf"(hosp|hospital)?disch(arged?)?{_DATE}?|{_DATE}(of)?discharged?"
_LAST_CONTACT = rf"{_DATE}?(of)?(last(contact|seen|followup|fu|alive)({_DATE}|on)?|seenon|(followup|fu){_DATE})"
_USUAL_HORIZONS = (90, 30, 28)


@dataclass(frozen=True)
class Candidate:
    column: Column
    counts: dict[str, int]
    positive: Sequence[str]
    """The event's codes. Empty where the codes do not say which is the event."""

    @property
    def unknown(self) -> list[str]:
        return [code for code in self.counts if re.fullmatch(_UNKNOWN_CODE, squashed(code))]

    @property
    def negative(self) -> list[str]:
        return [code for code in self.counts if code not in (*self.positive, *self.unknown)] if self.positive else []


@dataclass(frozen=True)
class FollowUp:
    columns: dict[str, Column]
    """The columns of days or dates, by their keys in the study file."""
    ends_at_discharge: bool
    horizon_days: int | None = None


def _codes(column: Column) -> "pd.Series[str]":
    return column.cells.str.lower().str.replace(r"[.,]0+$", "", regex=True)


def code_counts(column: Column) -> dict[str, int]:
    """The rows with each code. Empty unless there are a few short codes that recur, which are safe to show."""
    if column.n_values > 4 * _MAX_CODES:
        return {}
    counts = {str(code): int(n) for code, n in _codes(column).value_counts().sort_index().items()}
    is_coded = 2 <= len(counts) <= min(_MAX_CODES, len(column.cells) / 2)
    return counts if is_coded and all(re.fullmatch(r"-?\d{1,3}|\D{1,30}\d?", code) for code in counts) else {}


def outcome_candidates(columns: Sequence[Column]) -> list[Candidate]:
    """The columns that could be the outcome: deaths first, then the best recorded, then the plainest name."""
    deaths = roles.named(f".*({_DEATH}|{_SURVIVAL}).*", columns)
    deaths.sort(key=lambda column: (-len(column.cells), not roles.is_named(f"({_DEATH})(ity|d)?", column)))
    others = roles.named(f".*({_OTHER_OUTCOME}).*", columns)
    coded = ((c, code_counts(c)) for c in dict.fromkeys((*deaths, *others)) if not roles.is_named(_NO_OUTCOME, c))
    return [Candidate(column, counts, _events(column, counts)) for column, counts in coded if counts]


def likeliest_outcome(columns: Sequence[Column]) -> Column | None:
    return next((candidate.column for candidate in outcome_candidates(columns)), None)


def _events(column: Column, counts: dict[str, int]) -> list[str]:
    known = {code: n for code, n in counts.items() if not re.fullmatch(_UNKNOWN_CODE, squashed(code))}
    if dead := [c for c in known if re.search(_DEAD_CODE, squashed(c)) and not re.search(_NEGATED_DEATH, squashed(c))]:
        return dead if len(dead) < len(known) else []
    if not known.keys() <= _YES | _NO:
        return []
    name = squashed(column.name)
    means_death, means_life = re.search(_DEAD_CODE, name), re.search(f"(?<!non)(?<!not)({_SURVIVAL})|free", name)
    if means_death and means_life:  # as in dead_or_alive
        return []
    events = [code for code in known if code in (_NO if means_life else _YES)]
    # In a column called "status" or "survival", a 1 can mean either. Most patients have no event.
    is_plain = means_death or re.search("sepsis|survived|alive", name) or not any(map(str.isdigit, known))
    return events if is_plain or 2 * sum(known[code] for code in events) < sum(known.values()) else []


def follow_up_of(outcome: Candidate | None, columns: Sequence[Column], time_zero: Sequence[Column]) -> FollowUp | None:
    """The follow-up of a death, by days or dates. A column such as `days` seldom times any other outcome."""
    dates = [column for column in columns if column.is_dated] if time_zero else []
    died, seen, left = (roles.first_named(each, dates) for each in (_DEATH_DATE, _LAST_CONTACT, _DISCHARGE_DATE))
    by_dates = None
    if died and seen:
        reached = (moments([seen]) - moments(time_zero)).dt.days.astype(float).drop(died.cells.index, errors="ignore")
        by_dates = _with_horizon({"event_date": died, "last_contact": seen}, reached)
    if not outcome:
        return by_dates
    name = squashed(outcome.column.name)
    if not re.search(f"{_DEATH}|{_SURVIVAL}|status|outcome|event", name):
        return None
    codes = _codes(outcome.column)
    survivors = codes.index[~codes.isin([*outcome.positive, *outcome.unknown])]
    days = next(_day_counts(_FOLLOW_UP, columns, outcome), None)
    if named_day := re.search(r"(?<!\d)(7|14|28|30|60|90|180|365)(?!\d)", name):
        return FollowUp({"days": days}, ends_at_discharge=False, horizon_days=int(named_day[0])) if days else None
    if days and not re.search("icu|hosp", name):
        return _with_horizon({"days": days}, days.numbers.reindex(survivors))
    if by_dates and not re.search("icu|hosp", name):
        return by_dates
    if died and left and "hosp" in name and not died.cells.index.isin(survivors).any():
        return FollowUp({"event_date": died, "last_contact": left}, ends_at_discharge=True)
    for stay in _day_counts(_LENGTH_OF_STAY, columns, outcome):
        if ("icu" in squashed(stay.name)) == ("icu" in name):
            return FollowUp({"days": stay}, ends_at_discharge=True)
    return None


def _with_horizon(columns: dict[str, Column], survivors_days: "pd.Series[float]") -> FollowUp:
    """Follow-up with the longest usual horizon that most survivors reach."""
    horizon = next((day for day in _USUAL_HORIZONS if (survivors_days >= day).mean() > 0.5), None)
    # A column that is just called "days", and in which survivors end early, is likely the length of stay.
    is_length_of_stay = not horizon and bool(roles.named("t|d?time|days", columns.values()))
    return FollowUp(columns, ends_at_discharge=is_length_of_stay, horizon_days=horizon)


def _day_counts(pattern: str, columns: Sequence[Column], outcome: Candidate) -> Iterator[Column]:
    """The columns so named that give days for nearly every stay, and are not blank or -1 for survivors."""
    for column in roles.named(pattern, columns):
        if (column.numbers.reindex(outcome.column.cells.index) >= 0).mean() >= 0.99 and column.n_values > 2:
            yield column
