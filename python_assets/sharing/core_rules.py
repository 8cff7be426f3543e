"""The shareable form of the tables that belong to no analysis, such as those of the release and its input."""

import json
from functools import partial

import pandas as pd

from sepsimart.python_assets.analyses.analysis import all_analyses
from sepsimart.python_assets.analyses.evaluation.sharing.performance import metrics
from sepsimart.python_assets.study.own_dbt import OWN_TEST
from sepsimart.python_assets.suppression.columns import (
    WITH_EVENTS,
    Columns,
    Rule,
)
from sepsimart.python_assets.suppression.counts import MIN_COUNT, rounded, shared_count
from sepsimart.python_assets.suppression.source import Source

_SETTINGS = (
    "name records measurements outcome markers covariates comparators subgroups analyses validation gates "
    "labels display_units conversions"
)
"""The keys of the study that are shared, with each analysis's own."""


def release(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out the digests of the input and the study: a reader could test guesses at hidden values against them."""
    shared = {*_SETTINGS.split(), *(analysis.name for analysis in all_analyses() if analysis.settings)}
    settings = {key: value for key, value in json.loads(rows["settings"][0]).items() if key in shared}
    for covariate in settings.get("covariates", {}).values():
        covariate.pop("levels", None)
    (settings.get("measurements") or {}).pop("keep", None)
    keys = "release_id study published_at model_id code_digest has_stay_ids sepsimart_version format_version"
    return Columns(f"{keys} outcome_name horizon_days analyses")(rows, source).assign(settings=json.dumps(settings))


def quality_checks(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out what was observed and its limits, which can be counts, and the user's dbt tests.

    dbt makes a test's name from its arguments, and those can be ids.
    """
    ours = rows[~rows["subject"].astype(str).str.startswith(OWN_TEST)]
    return Columns("gate name subject passed limit_changed blocking description")(ours, source)


def with_event_rate(rule: Columns, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = rule(rows, source)
    rates = source.weighted_rate(rows["n_events"], rows["event_rate"])
    return shared.assign(event_rate=rates.where(shared["n_events"].notna()))


def own_release(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Keeps this release's rows of a history. The other releases may differ from it by a single patient."""
    return rows[rows["release_id"].isin(source.read("release")["release_id"])]


def _has_enough_patients(rows: pd.DataFrame, issues: pd.DataFrame, keys: list[str]) -> "pd.Series[bool]":
    """For each row, whether its set-aside cells are from at least 10 patients. One patient can have hundreds."""
    n = rows[keys].merge(issues.groupby(keys, dropna=False, as_index=False)["patient"].nunique(), how="left")["patient"]
    return (n >= MIN_COUNT).set_axis(rows.index)


def _issues(source: Source) -> pd.DataFrame:
    """Each input issue with its patient. A rejected row of the stays file that has no id counts as one patient."""
    stays = source.tables("stays").project("stay_id, patient_id").set_alias("known")
    issues = source.tables("input_issues").set_alias("listed").join(stays, "stay_id", "left")
    patient = "coalesce(patient_id, stay_id, if(source = 'stays', concat(file, ':', row_number), null))"
    return pd.DataFrame(issues.project(f"source, field, reason, {patient} as patient").distinct().df())


def row_accounting(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    issues = source.once(_issues).rename(columns={"reason": "status"})
    is_listed = rows["status"].isin(issues["status"])
    is_enough = _has_enough_patients(rows, issues, ["source", "status"]) | ~is_listed
    is_enough &= (rows["n_rows"] >= source.min_stays) & (
        source.read("sample_accounting")["n_patients"].max() >= MIN_COUNT
    )
    # Beside cohort_flow, this total would narrow down what its small steps excluded.
    is_enough &= rows["status"] != "excluded"
    return rows[["source", "status", "description"]].assign(n_rows=shared_count(rows["n_rows"], is_enough))


def cohort_flow(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Only the stays that remain are rounded, and an exclusion is their difference.

    Rounding it separately, or telling none from a few, would let a reader solve for a small step.
    """
    rows = rows.sort_values("step")
    shared = Columns("step name", "n_stays n_patients")(rows, source)
    n_excluded = (-shared["n_stays"].diff()).where(rows["n_patients_with_exclusion"] >= MIN_COUNT)
    return shared.assign(n_excluded=n_excluded.mask(rows["step"] == 0, 0))


def issue_summary(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    is_enough = _has_enough_patients(rows, source.once(_issues), ["source", "field", "reason"])
    shared = with_event_rate(Columns("source field reason", "n_stays n_events"), rows, source)
    return shared.assign(n_values=shared_count(rows["n_values"], is_enough))


def input_quality(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rule = Columns("field role unit", "n_stays", medians="median", quartiles="lower_quartile upper_quartile")
    shared, issues, reasons = rule(rows, source), source.once(_issues), source.read("reasons")
    faults = issues[issues["reason"].isin(reasons.loc[reasons["is_fault"].astype(bool), "reason"])]
    return shared.assign(
        coverage=shared["n_stays"] / rounded(source.read("sample_accounting")["n_stays"].max()),
        n_values=shared_count(rows["n_values"], shared["n_stays"] > 0),
        n_set_aside=shared_count(rows["n_set_aside"], _has_enough_patients(rows, issues, ["field"])),
        n_unusable=shared_count(rows["n_unusable"], _has_enough_patients(rows, faults, ["field"])),
    )


RULES: dict[str, Rule] = {
    "release": release,
    "release_history": lambda rows, source: Columns(
        "release_id published_at model_id", "n_stays n_outcome_known n_events"
    )(own_release(rows, source), source),
    "metric_history": lambda rows, source: metrics(
        "metric_history", "release_id scorer validation", own_release(rows, source), source
    ),
    "markers": Columns(
        "marker label unit direction plausible_low plausible_high normal_low normal_high take is_derived "
        "catalogue_marker"
    ),
    "reasons": Columns("reason description is_fault"),
    "quality_checks": quality_checks,
    # Not the intercept and slope, which reveal the training event rate, nor the threshold, which is one patient's
    # score.
    "scorers": Columns("scorer label kind analysis_set twin_of probability_source", decimals={"n_parameters": 1}),
    "sample_accounting": partial(with_event_rate, Columns("analysis_set description", f"{WITH_EVENTS} n_patients")),
    "scorer_accounting": Columns("scorer validation repetition analysis_set", "n_stays n_scored n_unscored"),
    "row_accounting": row_accounting,
    "cohort_flow": cohort_flow,
    "issue_summary": issue_summary,
    "input_quality": input_quality,
}
