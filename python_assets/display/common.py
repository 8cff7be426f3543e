"""Blocks and charts that several sections show."""

from collections.abc import Iterator

import altair as alt
import numpy as np
import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Callout, Figure
from sepsimart.python_assets.display.charts import curves
from sepsimart.python_assets.display.charts.rows import intervals
from sepsimart.python_assets.display.charts.style import BLUE, GREEN, GREY, INK, VERMILION, Chart, Colours
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.suppression.counts import FEW_EVENTS, MIN_COUNT, NEARLY_ALL
from sepsimart.python_assets.verdicts import standings

KINDS = {
    "index": "Fitted here",
    "learner": "Fitted here",
    "comparator": "Comparator",
    "marker": "Single marker",
    "baseline": "Baseline",
    "twin": "Variant",
}
_KIND_COLOURS = {"Fitted here": BLUE, "Comparator": INK, "Single marker": GREY, "Baseline": GREEN, "Variant": GREEN}
_STANDINGS = {"better": "Better", "not_shown": "No difference shown", "worse": "Worse"}
_STANDING_COLOURS = dict(zip(_STANDINGS.values(), (BLUE, GREY, VERMILION), strict=True))


def not_evaluated(release: Release) -> Callout:
    """The callout that says why no score has an AUROC."""
    if release.only_derives:
        return Callout(
            "This release holds the clinical tables, and no scores.",
            ["To fit scores, give the study an “outcome” and “markers”, and remove “analyses: []”."],
        )
    if not release.has_outcomes:
        return Callout(
            "The stays are scored, but no outcome is known, so the scores cannot be evaluated.",
            ["Map “outcome” in the study file once outcomes are known, and run the study again."],
        )
    fewest = release.settings["gates"]["min_events"]
    return Callout(
        "There are too few known outcomes to evaluate the scores.",
        [f"That takes at least {fewest} stays with the event and {fewest} without it."],
    )


def has_competing_events(release: Release) -> bool:
    outcome = release.settings["outcome"]
    ends_at_discharge = outcome.get("derived") not in (None, "death")
    return bool(outcome.get("competing")) or outcome.get("without_event") == "competing" or ends_at_discharge


def notes(lines: list[str]) -> Iterator[Callout]:
    if lines:
        yield Callout("Notes", lines)


def auroc_chart(release: Release, aurocs: pd.DataFrame, width: int = 400) -> Chart | None:
    rows = aurocs.assign(text=wording.interval_texts(aurocs), group=aurocs["kind"].map(KINDS))
    if release.is_frozen:
        rows["group"] = rows["group"].replace("Fitted here", "Frozen model")
    colours = {"Frozen model": BLUE, **_KIND_COLOURS}
    return intervals(rows, "AUROC (0.5 is chance)", reference=0.5, colours=colours, width=width)


def difference_chart(differences: pd.DataFrame, title: str, width: int = 400) -> Chart | None:
    """A forest plot of rows of `comparisons`, which also need a `label`."""
    rows = differences.assign(estimate=differences["auroc_difference"], group=standings(differences).map(_STANDINGS))
    form = "+.4f" if (rows["ci_high"] - rows["ci_low"]).between(0, 0.002, inclusive="neither").any() else "+.3f"
    rows["text"] = wording.interval_texts(rows, form) + ", " + rows["p_holm"].map(wording.p_clause).astype(object)
    return intervals(rows, title, reference=0, colours=_STANDING_COLOURS, width=width)


def rate_chart(release: Release, rates: pd.DataFrame, colours: Colours | None = None, width: int = 400) -> Chart | None:
    """A forest plot of event rates.

    Rows have `label`, `n_stays`, `n_events`, `event_rate`, its interval, and may have `remark`.
    """
    rows = rates.assign(estimate=rates["event_rate"])
    rows["text"] = [_rate_text(row) for _, row in rows.iterrows()]
    if _has_ranges(release):
        most = (MIN_COUNT - 1) / rows["n_stays"]
        rows["at_least"] = np.select([rows["note"] == FEW_EVENTS, rows["note"] == NEARLY_ALL], [0, 1 - most], np.nan)
        rows["at_most"] = rows["at_least"] + most
    reference = event_rate(release, "index")
    return intervals(rows, "Stays with the event", reference=reference, colours=colours, axis_format=".0%", width=width)


def _has_ranges(release: Release) -> bool:
    """Whether a hidden rate has known bounds. It has none if patients repeat: under 10 of them can have many events."""
    everyone = release.cohort("all")
    return release.is_shareable and bool(everyone["n_patients"] == everyone["n_stays"])


def rate_caption(release: Release) -> str:
    counts = release.cohort("index")
    is_weighted = abs(event_rate(release, "index") * counts["n_stays"] - counts["n_events"]) >= 1
    return (
        "Lines are 95% intervals, and the dashed line is the cohort's rate."
        + " The rates allow for stays that were lost to follow-up, and so differ from the counts." * bool(is_weighted)
        + " A pale bar spans a rate that is hidden." * _has_ranges(release)
    )


def event_rate(release: Release, analysis_set: str) -> float:
    return float(release.table("sample_accounting", analysis_set=analysis_set)["event_rate"].max())


def _rate_text(row: "pd.Series[float]") -> str:
    if row["n_stays"] == 0:
        return "no stays"
    if pd.isna(row["n_stays"]):
        return f"under {MIN_COUNT} patients"
    if pd.isna(row["event_rate"]) and row["n_stays"] == MIN_COUNT:
        return f"{MIN_COUNT} stays"
    if pd.isna(row["event_rate"]):
        few = "nearly all" if str(row["note"]) == NEARLY_ALL else f"under {MIN_COUNT}"
        return f"{few} of {wording.count(row['n_stays'])}"
    counts = f", {wording.count(row['n_events'])} of {wording.count(row['n_stays'])}"
    return f"{wording.percent(row['event_rate'])}{counts}{row.get('remark', '')}"


def trend_figure(release: Release, rows: pd.DataFrame, x: alt.X, title: str, by: str) -> Figure:
    scorers = [*release.of_kind("index", "learner"), *filter(None, [release.reference(release.validation)])]
    rows = rows[rows["scorer"].isin(scorers)]
    points = rows.assign(series=rows["scorer"].map(release.label), value=rows["estimate"])
    chart = curves.trend(points, x, title, release.colours(scorers))
    caption = f"{wording.VALIDATIONS[str(release.validation)].capitalize()}, with 95% intervals."
    return Figure(f"{title} {by}", caption, chart, is_half=True)
