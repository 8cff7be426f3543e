"""How the study's criteria led from all stays to those that were analysed."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display.blocks import Figure
from sepsimart.python_assets.display.charts.flow import Box, flow_diagram
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count
from sepsimart.python_assets.suppression.counts import MIN_COUNT


def has_criteria(release: Release) -> bool:
    return len(release.table("cohort_flow")) > 1


def flow_figure(release: Release) -> Figure:
    caption = "Each criterion was applied to the stays that met the ones above it."
    if release.is_shareable:
        caption += " The stays that remain are rounded to 5, and the exclusions are the differences of those counts."
    return Figure("Selection of the cohort", caption, flow_diagram(list(_steps(release))))


def _steps(release: Release) -> Iterator[tuple[Box | None, Box]]:
    flow = release.table("cohort_flow").sort_values("step")
    patients_repeat = bool((flow["n_patients"] < flow["n_stays"]).any())
    for _, step in flow.iterrows():
        lines = [f"Did not meet “{step['name']}”"]
        if step["n_without_value"] > 0:
            lines.append(f"{count(step['n_without_value'])} of them had no usable value")
        # Where few stays remain, the exclusion is hidden however large it is.
        title = _excluded(step["n_excluded"]) if pd.notna(step["n_stays"]) else "Excluded: number withheld"
        yield Box(title, lines), Box(step["name"], [_size(step, patients_repeat)])
    everyone, known = release.cohort("all"), release.cohort("outcome_known")
    if known["n_stays"] > 0:
        n_left_out = everyone["n_stays"] - known["n_stays"]
        title = "Excluded: few or none" if release.is_shareable and n_left_out < MIN_COUNT else _excluded(n_left_out)
        excluded = Box(title, ["Outcome unknown, or no longer at risk"]) if n_left_out or release.is_shareable else None
        events = [f"{count(known['n_events'])} with the event"] if known["n_events"] >= 0 else []
        yield excluded, Box("With a known outcome", [_size(known, patients_repeat), *events])


def _excluded(n_stays: float) -> str:
    if pd.isna(n_stays):
        return f"Excluded: fewer than {MIN_COUNT} patients"
    return f"Excluded: {count(n_stays)} {'stay' if n_stays == 1 else 'stays'}"


def _size(counts: "pd.Series[float]", shows_patients: bool) -> str:
    if pd.isna(counts["n_stays"]):
        return f"Fewer than {MIN_COUNT} patients"
    patients = f" of {count(counts['n_patients'])} patients" if shows_patients else ""
    return f"{count(counts['n_stays'])} stays{patients}"
