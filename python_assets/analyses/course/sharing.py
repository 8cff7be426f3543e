"""The shareable form of the course score's tables. Its fits and pairs are a model's parameters, and have none."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.evaluation.sharing.performance import metrics
from sepsimart.python_assets.analyses.long_tables import where
from sepsimart.python_assets.stats.by_hour import spaced_hours
from sepsimart.python_assets.suppression.columns import Columns, Rule
from sepsimart.python_assets.suppression.counts import MIN_COUNT, Group, rounded
from sepsimart.python_assets.suppression.source import Source


def hours_far_apart(stays: pd.DataFrame) -> list[int]:
    """Of the hours in these rows of `course_hours`, those whose results may be shared, from the last one back.

    Subtracting two hours tells of the patients who left between them. So with each outcome, an hour must have 10
    patients, and differ from every other that is shared by none or by at least 10.
    """
    kept: dict[int, list[set[tuple[int, int]]]] = {}
    for _, own in reversed(list(stays.groupby("hour"))):
        sides = [set(map(tuple, own.loc[own["outcome"] == side, ["patient", "stay"]].to_numpy())) for side in (0, 1)]
        differences = (now ^ then for other in kept.values() for now, then in zip(sides, other, strict=True))
        groups = [*sides, *filter(None, differences)]
        if all(len({patient for patient, _ in group}) >= MIN_COUNT for group in groups):
            kept[int(own["hour"].iloc[0])] = sides
    return list(kept)


def _shared_hours(source: Source) -> list[tuple[str, int]]:
    """By validation, a few evenly spaced hours. Choosing among all hours would reveal when a tenth patient left."""
    found = []
    for validation, rows in source.read("metrics_by_hour").groupby("validation"):
        stays = _judged(source, str(validation), spaced_hours(rows["hour"]))
        stays = stays.project("hour, outcome, patient, hash(stay_id) as stay")
        found += [(str(validation), hour) for hour in hours_far_apart(stays.df())]
    return found


def _judged(source: Source, validation: str, hours: Iterable[int]) -> DuckDBPyRelation:
    """The rows of `course_hours` that were evaluated at these hours, each with its `patient`."""
    rows = where(source.tables("course_hours"), validation=validation)
    rows = rows.filter(f"outcome is not null and hour in {[int(hour) for hour in hours]}").set_alias("hours")
    return rows.join(source.tables("stays").project("stay_id, hash(patient_id) as patient"), "stay_id")


def _at_shared_hours(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    keys = pd.MultiIndex.from_frame(rows[["validation", "hour"]])
    return rows[keys.isin(source.once(_shared_hours))]


def metrics_by_hour(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    return metrics("metrics_by_hour", "scorer validation hour", _at_shared_hours(rows, source), source)


def mean_courses(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A quartile is one patient's score, so it gets few digits and needs twice as many patients as the mean."""
    rows = _at_shared_hours(rows, source).copy()
    rows.loc[rows["n_stays"] < 2 * source.min_stays, ["q1", "q3"]] = np.nan
    return Columns("scorer validation hour outcome", "n_stays", {"mean": 3, "q1 median q3": 2})(rows, source)


def alerts_by_threshold(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The thresholds with 10 patients among both their true and their false alerts, with rates from rounded counts."""
    shared = {}
    for validation, own in rows.groupby("validation"):
        stays = _highest_risks(source, str(validation))
        everyone, highest = Group.of(stays), stays["highest"].to_numpy()
        events = everyone.take(everyone.is_event)
        for label, row in own.iterrows():
            is_above = highest > row["threshold"]
            warned = Group(events.patients, is_above[everyone.is_event], events.weights).outcomes()
            if pd.notna(warned["event_rate"]) and everyone.take(is_above & ~everyone.is_event).is_enough:
                shared[label] = _rounded_alerts(row, warned)
    return pd.DataFrame.from_dict(shared, orient="index").reindex(columns=rows.columns)


def _highest_risks(source: Source, validation: str) -> pd.DataFrame:
    """By stay, the highest probability that could warn of its event, or without an event the highest of all."""
    hours = _judged(source, validation, source.read("metrics_by_hour")["hour"].unique())
    risks = where(source.tables("trajectories"), scorer="course").project("stay_id, hour, probability")
    joined = hours.join(risks.set_alias("risks"), "stay_id, hour")
    columns = "patient, max(outcome) as outcome, max(weight) as weight, max((outcome, probability))[2] as highest"
    return pd.DataFrame(joined.aggregate(columns, "stay_id, patient").df())


def _rounded_alerts(row: "pd.Series[float]", warned: dict[str, float]) -> dict[str, object]:
    counts = {name: float(rounded(row[name])) for name in ("n_stays", "n_events", "n_alerted", "n_warned", "n_alerts")}
    days, rate = float(rounded(row["patient_days"])), row["alerts_per_100_days"]
    # Under censoring the rate is not the ratio of the counts, so it is the weighted count that is rounded.
    shared_rate = 100 * float(rounded(rate * row["patient_days"] / 100)) / days if days else np.nan
    ends = ("alerts_per_100_days_ci_low", "alerts_per_100_days_ci_high")
    leads = ["lead_hours", *["lead_hours_q1", "lead_hours_q3"] * (counts["n_warned"] > 2 * MIN_COUNT)]
    return {
        "validation": row["validation"],
        "threshold": row["threshold"],
        **counts,
        "patient_days": days,
        "alerts_per_100_days": shared_rate,
        **{end: shared_rate * round(row[end] / rate, 2) for end in ends},
        "share_warned": warned["event_rate"],
        "share_warned_ci_low": warned["ci_low"],
        "share_warned_ci_high": warned["ci_high"],
        **{name: np.round(row[name]) for name in leads},
    }


def course_curves(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The last hour's curves of numbers. The heights at two values, or at a category's levels, tell their counts."""
    rows = rows[(rows["hour"] == rows["hour"].max()) & rows["level"].isna()]
    rows = rows[rows.groupby(["variable", "summary"])["knot"].transform("size") > 2]
    return Columns("hour variable summary knot value", decimals={"contribution": 3})(rows, source)


RULES: dict[str, Rule] = {
    "metrics_by_hour": metrics_by_hour,
    "mean_courses": mean_courses,
    "alerts_by_threshold": alerts_by_threshold,
    "course_curves": course_curves,
}
