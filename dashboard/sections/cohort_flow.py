"""How all stays were narrowed to those that were analysed."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display.blocks import Figure, Table
from sepsimart.python_assets.display.charts.flow import Box, flow_diagram
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count
from sepsimart.python_assets.suppression.counts import MIN_COUNT

_SETS = {
    "outcome_known": "With a known outcome",
    "index": "Known outcome, enough markers for the index",
    "complete_case": "Known outcome, every marker",
    "training": "Known outcome, used for fitting",
    "holdout": "Known outcome, held out to evaluate the scores",
}


def flow_figure(release: Release) -> Figure:
    caption = "From all stays to those that were analysed."
    if len(_criteria(release)) > 1:
        caption = "Each criterion was applied to the stays that met the ones above it."
        if release.is_shareable:
            caption += (
                " The stays that remain are rounded to 5, and the exclusions are the differences of those counts."
            )
    return Figure("Selection of the cohort", caption, flow_diagram(list(_steps(release))), data=_counts(release))


def flow_table(release: Release) -> Table:
    counts = _counts(release)
    headers = {"n_excluded": "Excluded", "n_stays": "Stays", "n_patients": "Patients", "n_events": "Events"}
    if not (counts["n_patients"] < counts["n_stays"]).any():
        del headers["n_patients"]
    cells = counts[list(headers)].map(count).rename(columns=headers)
    cells.loc[~counts.index.isin(range(1, len(_criteria(release)))), "Excluded"] = ""
    cells.loc[: len(_criteria(release)) - 1, "Events"] = ""
    rows = pd.concat([counts["name"].rename("Step"), cells.loc[:, (cells != "").any()]], axis=1)
    caption = "The criteria were applied in this order. The rows after them are parts of the cohort, and can overlap."
    return Table("Stays in each analysis", caption if "Excluded" in rows else "The rows can overlap.", rows, True)


def _criteria(release: Release) -> pd.DataFrame:
    """The table `cohort_flow`. An older release lacks it, and had no criteria."""
    flow = release.table("cohort_flow").sort_values("step")
    return flow if len(flow) else pd.DataFrame([{"name": "All stays", **release.cohort("all")}], columns=flow.columns)


def _counts(release: Release) -> pd.DataFrame:
    """A row for each criterion, and then for each analysis set that is in use."""
    names = ["outcome_known", *["index", "complete_case"] * release.ran("index")]
    if release.cohort("holdout")["n_stays"] != 0 and not release.is_frozen:
        names += ["training", "holdout"]
    sets = [{"name": _SETS[name], **release.cohort(name)} for name in names if release.has_outcomes]
    rows = [*_criteria(release).to_dict("records"), *sets]
    return pd.DataFrame(rows, columns=["name", "n_excluded", "n_stays", "n_patients", "n_events"])


def _steps(release: Release) -> Iterator[tuple[Box | None, Box]]:
    flow = _criteria(release)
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
        sides = {"to fit": release.cohort("training"), "held out": release.cohort("holdout")}
        if sides["held out"]["n_stays"] > 0 and not release.is_frozen:
            yield None, Box("Divided", [f"{_size(side, patients_repeat)} {use}" for use, side in sides.items()])


def _excluded(n_stays: float) -> str:
    if pd.isna(n_stays):
        return f"Excluded: under {MIN_COUNT} patients"
    return f"Excluded: {count(n_stays)} {'stay' if n_stays == 1 else 'stays'}"


def _size(counts: "pd.Series[float]", shows_patients: bool) -> str:
    if pd.isna(counts["n_stays"]):
        return f"Fewer than {MIN_COUNT} patients"
    patients = f" of {count(counts['n_patients'])} patients" if shows_patients else ""
    return f"{count(counts['n_stays'])} stays{patients}"
