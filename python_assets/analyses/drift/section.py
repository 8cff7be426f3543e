"""Change from a frozen model's training cohort, or from the earlier stays, and over the calendar."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from sepsimart.python_assets.analyses.drift.latest import MIN_LATEST
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Figure, Table, Text
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.charts.style import BLUE, GREY, INK, VERMILION
from sepsimart.python_assets.display.common import trend_figure
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import count, measure, number, percent

_DRIFT_COLOURS = {"Drifted": VERMILION, "No drift shown": BLUE, "Not assessed": GREY}
_LATEST_AND_EARLIER = (
    f"a time zero or a later release, to tell which stays are the latest, and {MIN_LATEST} stays before those"
)
_SCOPES = {"latest": "The latest stays", "all": "All new stays"}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    yield from _drift(release, choices)
    yield from _recalibration(release)
    yield from _periods(release)


def _drift(release: Release, choices: Choices) -> Iterator[Block]:
    drift = release.table("drift")
    if not release.is_frozen:
        yield Callout(
            "This release fitted its own scores, so it can only set its latest stays against its earlier ones.",
            [
                "The latest are known by their time zero, or else by the release that brought them.",
                "To watch the scores too, run “sepsimart freeze”, and name its file under “model” in a study file.",
            ],
            "off",
        )
    if drift.empty:
        need = "stays that the model was not fitted on" if release.is_frozen else _LATEST_AND_EARLIER
        yield Text(f"Drift is not assessed. That takes {need}.")
        return
    if drift.loc[drift["statistic"] == "psi", "value"].isna().all():
        yield Text(f"There are too few {'' if release.is_frozen else 'latest '}stays to assess drift.")
        return
    drift["label"] = drift["name"].map(release.label).where(drift["kind"] == "score", drift["name"].map(release.name))
    drift["group"] = (
        drift["drifted"].astype(object).map({True: "Drifted", False: "No drift shown"}).fillna("Not assessed")
    )
    drift = drift.sort_values("value", key=abs, ascending=False, kind="stable")
    reference = "Training cohort" if release.is_frozen else "Earlier stays"
    for scope, stays in _SCOPES.items():
        if len(rows := drift[drift["scope"] == scope]):
            yield from _shifts(release, rows, stays, reference.lower())
    measured = drift[drift["statistic"] == "psi"].dropna(subset="value")
    options = dict(zip(measured["kind"] + ":" + measured["name"], measured["label"], strict=True))
    chosen = choices.one("Distribution to draw", options)
    yield _then_and_now(release, *chosen.split(":", 1), label=options[chosen], reference=reference)


def _shifts(release: Release, drift: pd.DataFrame, stays: str, reference: str) -> Iterator[Figure]:
    shifts, gaps = (drift[drift["statistic"] == name].copy() for name in ("psi", "missing_rate_change"))
    size = f"{count(gaps['n_stays'].max())} stays. " if gaps["n_stays"].notna().any() else ""
    shifts["text"] = [
        ("not assessed" if pd.isna(row.value) else number(row.value, ".2f"))
        + f", median {measure(row.training_level)} → {measure(row.current_level)} {unit}".rstrip()
        * bool(row.kind != "score" and pd.notna(row.current_level) and pd.notna(row.training_level))
        for row, unit in zip(shifts.itertuples(), shifts["name"].map(release.unit), strict=True)
    ]
    yield Figure(
        f"{stays}: how far each distribution has moved from the {reference}",
        f"{size}A shift counts as drift where it is 0.1 or more, and also beyond chance.",
        bars(shifts, "Population stability index", colours=_DRIFT_COLOURS),
    )
    gaps["text"] = [f"{percent(row.training_level)} → {percent(row.current_level)}" for row in gaps.itertuples()]
    chart = bars(gaps, "Change in the share missing", colours=_DRIFT_COLOURS, axis_format="+.0%", reach=0.05)
    caption = f"In the {reference}, and in these." + " The shares are rounded." * release.is_shareable
    yield Figure(f"{stays}: how often each is missing", caption, chart)


def _recalibration(release: Release) -> Iterator[Table]:
    proposals = release.table("recalibration")
    proposals = proposals[proposals["scorer"].isin(release.of_kind("index", "learner"))]
    proposals = proposals.dropna(subset=["is_recommended", "note"], how="all")
    best = proposals.sort_values(["scorer", "is_recommended"]).drop_duplicates("scorer", keep="last")
    if len(best):
        proposal = "a new " + best["method"].str.replace("_", " ")
        rows = {
            "Score": best["scorer"].map(release.label),
            "Predicted rate": best["mean_probability"].map(percent),
            "Observed rate": best["event_rate"].map(percent),
            "Proposal": proposal.where(best["is_recommended"].fillna(False), best["note"].fillna("none needed")),
        }
        caption = "The table recalibration has each proposal's coefficients. No published probability was changed."
        yield Table("Whether the probabilities hold here", caption, pd.DataFrame(rows))


def _then_and_now(release: Release, kind: str, name: str, *, label: str, reference: str) -> Figure:
    bins = release.table("drift_bins", kind=kind, name=name).sort_values(["bin", "scope"])
    first = bins.drop_duplicates("bin")
    is_category = first["level"].notna().any()
    ranges = [wording.band(row.value_above, row.value_up_to) for row in first.itertuples() if not is_category]
    rows = pd.concat(
        [
            first.assign(
                label=ranges or first["level"].fillna("any other"), group=reference, value=first["training_share"]
            ),
            bins.assign(label="", group=bins["scope"].map(_SCOPES), value=bins["share"]),
        ]
    ).sort_values("bin", kind="stable")
    colours = {reference: GREY, _SCOPES["all"]: BLUE, _SCOPES["latest"]: INK}
    chart = bars(rows.assign(text=rows["value"].map(percent)), "Stays with a value", colours=colours, axis_format=".0%")
    unit = "risk score; higher is worse" if kind == "score" else release.unit(name)
    caption = "By level." if is_category else f"In bands of the {reference.lower()}{f' ({unit})' if unit else ''}."
    caption += " Their ends are rounded." * (release.is_shareable and not is_category)
    return Figure(f"{label}, then and now", caption, chart)


def _periods(release: Release) -> Iterator[Figure]:
    periods = release.table("period_metrics", validation=release.validation)
    scale = alt.Scale(type="utc", padding=12)  # or the first period's intervals would lie on the axis
    x = alt.X("x:T", title=None, scale=scale, axis=alt.Axis(format="%b %Y", tickCount=5))
    for metric, title in (("auroc", "AUROC"), ("calibration_in_the_large", "Calibration in the large")):
        rows = periods[periods["metric"] == metric].dropna(subset="estimate").sort_values("period_start")
        if len(rows):
            rows["x"] = pd.to_datetime(rows["period_start"], utc=True)
            yield trend_figure(release, rows, x, title, f"by {rows['period'].iloc[0]} of time zero")


SECTION = PageSection(blocks, "Data and drift", 91, heading="Drift")
