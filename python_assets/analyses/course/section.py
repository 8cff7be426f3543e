"""The course score over the whole cohort: its accuracy by hour, mean courses, alerts and curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Table, Text
from sepsimart.python_assets.display.charts import curves, panels
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import OUTCOME_COLOURS, count, measure, number, percent
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.stats.by_hour import QUIET_HOURS, spaced_hours
from sepsimart.python_assets.suppression.counts import MIN_COUNT

_OF_VALUES = {"recent": "Recent mean", "last": "Last", "first": "First", "lowest": "Lowest", "highest": "Highest"}
_OF_AMOUNTS = ("total", "recent_total")


def predicted_event(release: Release) -> str:
    """What the hourly probabilities are of, in words."""
    within = release.settings["course"]["within_hours"]
    return str(release.about["outcome_name"]) + (f" within the next {within} hours" if within else "")


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    yield Text(f"The course score gives the risk of {predicted_event(release)} at each hour, from the readings so far.")
    estimated = release.table("metrics_by_hour", scorer="course").dropna(subset="estimate")
    if validations := [name for name in wording.VALIDATIONS if name in set(estimated["validation"])]:
        validation = choices.one("Evaluated", {name: wording.VALIDATIONS[name].capitalize() for name in validations})
        yield from _accuracy(release, validation)
        yield from _mean_courses(release, validation)
        yield from _alerts(release, validation)
    else:
        yield Text("At no hour do enough stays have a known outcome to evaluate it.")
    yield from _curves(release, choices)


def _label(release: Release, scorer: str) -> str:
    own = {"sofa_hourly": "Hourly SOFA", "comparator:n_readings": "Number of readings so far"}
    return own.get(scorer) or release.label(scorer)


def _accuracy(release: Release, validation: str) -> Iterator[Block]:
    rows = release.table("metrics_by_hour", validation=validation).sort_values("hour")
    rows = rows[rows["n_stays"] >= rows.groupby("hour")["n_stays"].transform("max") / 2].dropna(subset="estimate")
    labels = {name: _label(release, name) for name in dict.fromkeys(["course", "bei", *sorted(rows["scorer"])])}
    colours = curves.series_colours(list(labels.values()))
    points = rows.assign(series=rows["scorer"].map(labels), value=rows["estimate"])
    points.loc[rows["scorer"] != "course", ["ci_low", "ci_high"]] = np.nan
    where = f"Among the stays still at risk, {wording.VALIDATIONS[validation]}. The band is a 95% interval."
    spaced = f" Only hours that differ by {MIN_COUNT} patients, or by none, are shared." * release.is_shareable
    for metric, title, ideal, more in (
        ("auroc", "AUROC", 0.5, f" A score is drawn where at least half of those stays have it.{spaced}"),
        ("calibration_slope", "Calibration slope", 1, " Below 1 the risks are too extreme, and above 1 too alike."),
    ):
        chart = curves.by_hour(points[rows["metric"] == metric], title, colours, reference=ideal)
        yield Figure(f"{title} by hour", where + more, chart, is_half=True)
    rows = rows[rows["hour"].isin(spaced_hours(rows["hour"]))]
    texts = rows.assign(
        text=wording.interval_texts(rows, ".2f").mask(rows["metric"] == "auroc", wording.interval_texts(rows))
    )
    cells = texts.pivot(index="hour", columns=["metric", "scorer"], values="text").fillna(wording.ABSENT)
    counts = rows[rows["scorer"] == "course"].groupby("hour")[["n_stays", "n_events"]].max().reindex(cells.index)
    headers = {("auroc", name): f"AUROC: {label}" for name, label in labels.items()}
    headers["calibration_slope", "course"] = "Calibration slope"
    shown = {
        "Hour": cells.index.map(count),
        "At risk": counts["n_stays"].map(count),
        "Events": counts["n_events"].map(count),
    }
    table = pd.DataFrame(shown | {header: cells[key] for key, header in headers.items() if key in cells})
    yield Table("Accuracy by hour", "With 95% intervals. The slope is the course score's.", table, is_folded=True)


def _mean_courses(release: Release, validation: str) -> Iterator[Figure]:
    caption = f"The stays still at risk, by {predicted_event(release)}. Bands span the quartiles."
    for scorer, title, axis, form in (
        ("course", "Mean risk by outcome", "Predicted risk", ".0%"),
        ("bei", "Mean index by outcome", "Index of the readings so far (lower is worse)", ".2f"),
    ):
        rows = release.table("mean_courses", scorer=scorer, validation=validation).sort_values("hour")
        rows = rows[rows["n_stays"] >= MIN_COUNT].rename(columns={"mean": "value", "q1": "ci_low", "q3": "ci_high"})
        points = rows.assign(series=rows["outcome"].map({1: "Event", 0: "No event"}))
        yield Figure(title, caption, curves.by_hour(points, axis, OUTCOME_COLOURS, axis_format=form), is_half=True)


def _alerts(release: Release, validation: str) -> Iterator[Table]:
    rows = release.table("alerts_by_threshold", validation=validation).sort_values("threshold")
    # Of several thresholds at which every stay has an alert, the highest says it all.
    rows = rows[(rows["n_warned"] > 0) & (rows["n_alerted"].shift(-1) != rows["n_stays"])]
    if rows.empty:
        return

    def spread(name: str, low: str, high: str, form: str) -> list[str]:
        return list(
            wording.interval_texts(
                rows.assign(estimate=rows[name], ci_low=rows[name + low], ci_high=rows[name + high]), form
            )
        )

    shown = {
        "Risk above": [f"{100 * threshold:g}%" for threshold in rows["threshold"]],
        "Stays with an alert": list((rows["n_alerted"] / rows["n_stays"]).map(percent)),
        "Alerts per 100 patient-days": spread("alerts_per_100_days", "_ci_low", "_ci_high", ".1f"),
        "Events warned of": spread("share_warned", "_ci_low", "_ci_high", ".0%"),
    }
    caption = f"An alert sounds again only after over {QUIET_HOURS} hours under the threshold. With 95% intervals."
    if rows["lead_hours"].notna().any():
        shown["Hours of warning"] = spread("lead_hours", "_q1", "_q3", ".0f")
        caption += " The hours from the first warning to the event are a median, with quartiles."
    yield Table("What an alert would catch, and how often it would sound", caption, pd.DataFrame(shown))


def _curves(release: Release, choices: Choices) -> Iterator[Figure]:
    rows = release.table("course_curves").dropna(subset=["value", "contribution"])
    rows = rows[(rows["hour"] == rows["hour"].max()) & rows["summary"].isin([*_OF_VALUES, *_OF_AMOUNTS])]
    if rows.empty:
        return
    options = {name: f"{label} alone" for name, label in _OF_VALUES.items() if name in set(rows["summary"])}
    summary = choices.one("Curves of", {"": "A steady value", **options})
    rows = rows[rows["summary"] == summary] if summary else rows
    rows["panel"] = rows["variable"].map(release.name_and_unit) + np.where(
        rows["summary"].isin(_OF_AMOUNTS), " per hour", ""
    )
    sums = sorted((_summed(own) for _, own in rows.groupby("panel")), key=lambda curve: -np.ptp(curve["y"]))
    what = (
        f"the {_OF_VALUES[summary].lower()} of its readings adds"
        if summary
        else "it adds if all its readings have this value"
    )
    caption = (
        f"What {what}, at hour {measure(rows['hour'].max())}, with the strongest first. Pairs of markers add more."
    )
    points, if_more = panels.leading(stack(sums))
    yield Figure("Each marker's curve", caption + if_more, panels.effects(points))


def _summed(knots: pd.DataFrame) -> pd.DataFrame:
    """The sum of a variable's curves, at every knot of any of them."""
    x = np.unique(knots["value"])
    each = (own for _, own in knots.sort_values("knot").groupby("summary"))
    y = sum(np.interp(x, own["value"], own["contribution"]) for own in each)
    return pd.DataFrame({"panel": knots["panel"].iloc[0], "x": x, "y": y})


def methods(release: Release) -> Iterator[str]:
    settings = release.settings["course"]
    fitted = (
        "once, on all the hours at which a stay was at risk"
        if settings["within_hours"]
        else "at a few hours, on the stays still at risk then, and interpolated between those hours"
    )
    step = "hour" if settings["every_hours"] == 1 else f"{number(settings['every_hours'], 'd')} hours"
    yield (
        f"The course score predicted {predicted_event(release)}. It was a ridge logistic regression on "
        "piecewise-linear curves of summaries of each marker's readings so far (such as the last, first, lowest and "
        "highest, a recent mean and their frequency), on the covariates, and on selected pairs of them, with penalties "
        f"chosen by marginal likelihood. It was fitted {fitted}."
    )
    yield (
        f"Every {step}, it was evaluated out of sample among the stays still at risk, also those that ended inside "
        "the window. Intervals were analytic and clustered by patient, and weights allowed for any loss to follow-up. "
        "The index and the comparators were computed from the readings before that hour; a comparator with one value "
        "per stay was used as given. An alert was counted when the risk first exceeded a threshold, and again only "
        f"after more than {QUIET_HOURS} hours at or below it. Lead time ran from the first warning to the event."
    )


SECTION = PageSection(
    blocks,
    "Course",
    15,
    subject="risk by the hour",
    requirement="It needs readings with their times, mapped under “measurements”.",
    methods=methods,
    methods_heading="Scores",
)
