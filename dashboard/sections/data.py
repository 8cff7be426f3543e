"""What was read and set aside, the gates, drift from a frozen model's cohort, and earlier releases."""

from collections.abc import Iterator

import altair as alt
import pandas as pd

from sepsimart.dashboard import wording
from sepsimart.dashboard.blocks import Block, Callout, Choices, Figure, Heading, Table, Text
from sepsimart.dashboard.charts import curves
from sepsimart.dashboard.charts.rows import bars
from sepsimart.dashboard.charts.style import BLUE, GREY, VERMILION
from sepsimart.dashboard.release import Release
from sepsimart.dashboard.wording import count, measure, number, percent

_DRIFT_COLOURS = {"Drifted": VERMILION, "Steady": BLUE, "Not judged": GREY}
_MOST_RELEASES = 30


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    yield Heading("What was read")
    yield from _input(release)
    yield Heading("Gates")
    yield from _gates(release)
    yield Heading("Drift")
    yield from _drift(release, choices)
    yield from _periods(release)
    if not release.is_shareable:  # the difference between two releases can be one patient
        yield Heading("History")
        yield from _history(release)


def _input(release: Release) -> Iterator[Block]:
    quality = release.table("input_quality")
    rows = quality[quality["role"].isin(["marker", "covariate", "comparator"])]
    rows = rows.sort_values(["coverage", "field"], ascending=[False, True])
    rows = rows.assign(label=rows["field"].map(release.name), value=rows["coverage"])
    rows["text"] = [
        percent(row.coverage) + ("" if pd.isna(row.median) else f", median {measure(row.median)} {row.unit or ''}")
        for row in rows.fillna({"unit": ""}).itertuples()
    ]
    chart = bars(rows, "Stays with a value", axis_format=".0%")
    yield Figure("Coverage", "The share of all stays that have each variable.", chart)
    fates = release.table("row_accounting").sort_values(["source", "n_rows"], ascending=False)
    table = {"File": fates["source"], "Fate": fates["description"], "Rows": fates["n_rows"].map(count)}
    yield Table("Every row of the files", "A wide table of measurements counts its mapped cells.", pd.DataFrame(table))
    issues = release.table("issue_summary").merge(release.table("reasons"), how="left")
    issues = issues.sort_values("n_values", ascending=False)
    if issues.empty:
        yield Text("No value was set aside.")
        return
    table = {
        "Variable": issues["field"].fillna("the whole row").map(release.name),
        "Why": issues["description"].where(issues["description"].notna(), issues["reason"].str.replace("_", " ")),
        "Values": issues["n_values"].map(count),
        "Stays with an outcome": issues["n_stays"].map(count),
        "Their events": issues["n_events"].map(count),
    }
    caption = (
        "Many events among these stays suggest that the values were real, and that the plausible range is too narrow."
    )
    yield Table("Values set aside", caption, pd.DataFrame(table))


def _gates(release: Release) -> Iterator[Block]:
    checks = release.table("quality_checks")
    failed = checks[~checks["passed"].astype(bool)]
    if failed.empty:
        yield Callout(f"All {len(checks)} checks passed.", tone="good")
    else:
        lines = failed["description"] + (": " + failed["subject"]).fillna("")
        yield Callout(
            f"{len(failed)} of {len(checks)} checks failed without blocking the release.", list(lines), "warning"
        )
    by_check = (
        checks.groupby(["gate", "description"], sort=False)
        .agg(n_passed=("passed", "sum"), n_checks=("passed", "size"), is_changed=("limit_changed", "any"))
        .reset_index()
    )
    table = {
        "What is checked": by_check["description"],
        "Gate": by_check["gate"],
        "Passed": by_check["n_passed"].map(count) + " of " + by_check["n_checks"].map(count),
        "Limit": by_check["is_changed"].map({True: "changed by the study", False: "default"}),
    }
    yield Table("The checks", "The table quality_checks has each one's measurement.", pd.DataFrame(table), True)


def _drift(release: Release, choices: Choices) -> Iterator[Block]:
    drift = release.table("drift")
    if not release.is_frozen:
        yield Callout(
            "This release fitted its own scores, so there is no earlier cohort to drift from.",
            [
                "To watch for drift, save them with “sepsimart freeze”, and name that file under “model” in a study file."
            ],
            "off",
        )
        return
    drift["label"] = drift["name"].map(release.name).where(drift["kind"] == "marker", drift["name"].map(release.label))
    drift["group"] = drift["drifted"].astype(object).map({True: "Drifted", False: "Steady"}).fillna("Not judged")
    drift = drift.sort_values("value", key=abs, ascending=False)
    shifts, gaps = (drift[drift["statistic"] == name].copy() for name in ("psi", "missing_rate_change"))
    shifts["text"] = [
        f"{number(row.value, '.2f')}, median {measure(row.training_level)} → {measure(row.current_level)}"
        for row in shifts.itertuples()
    ]
    yield Figure(
        "How far each distribution has moved from the training cohort",
        "A shift counts as drift where it is 0.1 or more, and also beyond chance.",
        bars(shifts, "Population stability index", colours=_DRIFT_COLOURS),
    )
    gaps["text"] = [f"{percent(row.training_level)} → {percent(row.current_level)}" for row in gaps.itertuples()]
    chart = bars(gaps, "Change in the share missing", colours=_DRIFT_COLOURS, axis_format="+.0%")
    yield Figure("How often each is missing", "In the training cohort, and now.", chart)
    if len(shifts):
        options = dict(zip(shifts["kind"] + ":" + shifts["name"], shifts["label"], strict=True))
        chosen = choices.one("Distribution to draw", options)
        yield _then_and_now(release, *chosen.split(":", 1), label=options[chosen])


def _then_and_now(release: Release, kind: str, name: str, *, label: str) -> Figure:
    bins = release.table("drift_bins", kind=kind, name=name).sort_values("bin")
    ranges = [
        f"over {measure(row.value_above)}" if pd.isna(row.value_up_to) else f"up to {measure(row.value_up_to)}"
        for row in bins.itertuples()
    ]
    rows = pd.concat(
        [
            bins.assign(label=ranges, group="Training cohort", value=bins["training_share"]),
            bins.assign(label="", group="This cohort", value=bins["share"]),
        ]
    ).sort_values("bin", kind="stable")
    colours = {"Training cohort": GREY, "This cohort": BLUE}
    chart = bars(rows.assign(text=rows["value"].map(percent)), "Stays with a value", colours=colours, axis_format=".0%")
    unit = release.unit(name) if kind == "marker" else "risk score"
    return Figure(f"{label}, then and now", f"In bands of the training cohort{f' ({unit})' if unit else ''}.", chart)


def _periods(release: Release) -> Iterator[Figure]:
    periods = release.table("period_metrics", validation=release.validation)
    x = alt.X("x:T", title=None, scale=alt.Scale(type="utc"), axis=alt.Axis(format="%b %Y", tickCount=5))
    for metric, title in (("auroc", "AUROC"), ("calibration_in_the_large", "Calibration in the large")):
        rows = periods[periods["metric"] == metric].dropna(subset="estimate").sort_values("period_start")
        if len(rows):
            rows["x"] = pd.to_datetime(rows["period_start"], utc=True)
            yield _over_time(release, rows, x, title, f"by {rows['period'].iloc[0]} of time zero")


def _history(release: Release) -> Iterator[Block]:
    history = release.table("release_history").sort_values("release_id").tail(_MOST_RELEASES)
    history["x"] = pd.to_datetime(history["published_at"], utc=True)
    aurocs = history[["release_id", "x"]].merge(
        release.table("metric_history", metric="auroc", validation=release.validation)
    )
    if aurocs["release_id"].nunique() > 1:
        x = alt.X("x:T", title="Published (UTC)", scale=alt.Scale(type="utc"), axis=alt.Axis(tickCount=5))
        yield _over_time(release, aurocs, x, "AUROC", "by release")
    newest_first = history[::-1]
    counts = {
        "n_stays": "Stays",
        "n_events": "Events",
        "n_added": "Added",
        "n_removed": "Removed",
        "n_rescored": "Rescored",
    }
    rows = newest_first[["release_id"]].set_axis(["Release"], axis=1)
    rows = rows.join(newest_first[list(counts)].map(count).rename(columns=counts))
    yield Table("Releases", f"The latest {_MOST_RELEASES} at most, each against the one before it.", rows)


def _over_time(release: Release, rows: pd.DataFrame, x: alt.X, title: str, by: str) -> Figure:
    scorers = [*release.of_kind("index", "learner"), *filter(None, [release.reference(release.validation)])]
    rows = rows[rows["scorer"].isin(scorers)]
    points = rows.assign(series=rows["scorer"].map(release.label), value=rows["estimate"])
    chart = curves.trend(points, x, title, release.colours(scorers))
    caption = f"{wording.VALIDATIONS[str(release.validation)].capitalize()}, with 95% intervals."
    return Figure(f"{title} {by}", caption, chart, is_half=True)
