"""What one needs to mend a file: each cell that was set aside, and what each check measured.

These are patients' values, so only the app has these sections, and no report does.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Choices, Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.units import typeset
from sepsimart.python_assets.display.wording import ABSENT, count, measure
from sepsimart.python_assets.study.catalogue import Marker, Unit, find_unit, units_of
from sepsimart.python_assets.study.concepts import measured_as
from sepsimart.python_assets.study.covariate_ranges import default_range, measure_and_unit

_OF_EACH, _OF_ONE = 3, 200


def cells(release: Release, choices: Choices) -> Iterator[Block]:
    assert release.stays is not None
    fields = release.stays.fields_set_aside()
    if not fields:
        return
    field = choices.one("Cells set aside in", {"": "Every variable", **{name: release.name(name) for name in fields}})
    most = _OF_ONE if field else _OF_EACH
    issues = release.stays.issues(most, field=field)
    caption = "Correct them in the file, or widen the variable's “range” in the study file, and run again."
    if (n_cells := issues["n_cells"].iloc[0]) > len(issues):
        caption += (
            f" These are {count(len(issues))} of {count(n_cells)}: the first {most} of each variable and reason. "
            "The table input_issues has them all."
        )
    rows = cell_rows(release, issues)
    rows.insert(2, "Stay", issues["stay_id"].fillna(ABSENT))
    yield Table("Where they are in the files", caption, rows)


def cell_rows(release: Release, issues: pd.DataFrame) -> pd.DataFrame:
    """`issues` are rows of `Stays.issues`."""
    rows = {
        "File": issues["file"].str.split("/").str[-2:].str.join("/"),
        "Row": issues["row_number"].astype(str),
        "Variable": [_variable(release, field) for field in issues["field"]],
        "As written": (issues["raw_value"].fillna("") + " " + issues["unknown_unit"].fillna("")).str.strip(),
        "Why": issues["description"],
        "Accepted": [_accepted(release, *pair) for pair in zip(issues["field"], issues["reason"], strict=True)],
    }
    return pd.DataFrame(rows)


def _mapping(release: Release, field: str) -> dict[str, Any]:
    settings = release.settings
    return dict({**settings["comparators"], **settings["covariates"], **settings["markers"]}.get(field, {}))


def _variable(release: Release, field: str) -> str:
    """Its label, and the file's column or codes where those differ from its name."""
    mapping = _mapping(release, field)
    in_file = mapping.get("column") or ", ".join(mapping.get("codes", ())[:3])
    is_plain = release.settings.get("records") or in_file.lower() in ("", release.name(field).lower())
    return release.name(field) + ("" if is_plain else f" (“{in_file}”)")


def _catalogued(release: Release, field: str) -> Marker | None:
    if field in release.markers.index:
        of = release.markers["catalogue_marker"].fillna("")[field]
        # A warehouse from before version 0.4 does not name the catalogue's marker.
        return measured_as(of or field) if of or not _mapping(release, field).get("direction") else None
    is_marker = field in release.settings["markers"] or not _mapping(release, field)
    return measured_as(_mapping(release, field).get("of") or field) if is_marker else None


def _accepted(release: Release, field: str, reason: str) -> str:
    mapping, known = _mapping(release, field), _catalogued(release, field)
    if reason == "unknown_unit":
        return ", ".join(unit.name for unit in units_of(known.name)) if known else mapping.get("unit") or ABSENT
    if reason == "unknown_level":
        return ", ".join(mapping["levels"])
    ends = _plausible(release, field) if reason in ("implausible", "unreadable") else None
    if not ends:
        return ABSENT
    # A cell is in the file's unit, so its limits must be too. A derived value is canonical.
    in_file = known and mapping.get("unit") and not mapping["derived"] and find_unit(known.name, mapping["unit"])
    unit = in_file or Unit(known.unit if known else mapping.get("unit") or "")
    low, high = (measure(end * unit.divide_by / unit.multiply_by + unit.subtract_first) for end in ends)
    return f"{low} to {high} {typeset(unit.name)}".strip()


def _plausible(release: Release, field: str) -> tuple[float, float] | None:
    """In the canonical unit."""
    mapping, known = _mapping(release, field), _catalogued(release, field)
    if field in release.markers.index:
        stored = release.stored("markers").set_index("marker")
        low, high = stored["plausible_low"][field], stored["plausible_high"][field]
        return (low, high) if pd.notna(low) else None
    if field in release.settings["covariates"]:
        return mapping["range"] or default_range(*measure_and_unit(field, mapping["column"], mapping.get("unit")))
    return (0, 1) if mapping.get("probability") else mapping.get("range") or (known.plausible if known else None)


def checks(release: Release, choices: Choices) -> Iterator[Block]:
    assert release.stays is not None
    found = release.table("quality_checks")
    issues = release.stays.issues(_OF_EACH)
    issues = issues[issues["is_fault"]]
    first_rows = (
        ("First in " + issues["file"] + ", row " + issues["row_number"].astype(str)).groupby(issues["field"]).first()
    )
    is_about_cells = (found["name"] == "values_are_usable") & (found["observed"] > 0)
    rows = pd.DataFrame(
        {
            "What is measured": found["description"],
            "Of": found["subject"].map(release.name, na_action="ignore").fillna("the whole"),
            "Found": found["observed"].map(_amount),
            "Limit": [_limit(*row) for row in found[["at_least", "at_most", "limit_changed"]].to_numpy()],
            "Where, and what to do": found["advice"].mask(is_about_cells, found["subject"].map(first_rows)).fillna(""),
        }
    )
    is_passed = found["passed"].astype(bool)
    if not is_passed.all():
        yield Table("The checks that failed", "What each found, against its limit.", rows[~is_passed])
    yield Table("Each check's value and limit", "Those that passed. A share runs from 0 to 1.", rows[is_passed], True)


def _amount(value: float) -> str:
    """The checks of the arithmetic find differences far below what `measure` is for."""
    return f"{value:.1e}" if 0 < abs(value) < 1e-6 else measure(value)


def _limit(at_least: float, at_most: float, is_changed: bool) -> str:
    ends = (f"{words} {_amount(end)}" for words, end in (("at least", at_least), ("at most", at_most)) if pd.notna(end))
    return (", ".join(ends) or ABSENT) + " (set by the study)" * (pd.notna(is_changed) and bool(is_changed))


SECTIONS = (PageSection(cells, "Data and drift", 87), PageSection(checks, "Data and drift", 89))
