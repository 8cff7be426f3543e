"""The tables that describe the cohort, its input and its drift."""

import json

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from sepsimart.python_assets.analyses.evaluation.baseline_table import category_difference
from sepsimart.python_assets.suppression.columns import (
    Columns,
    about_variable,
    p_values,
    readings,
    without_telling_zeros,
)
from sepsimart.python_assets.suppression.counts import MIN_COUNT, STEP, SUPPRESSED, rounded, shared_count, shared_part
from sepsimart.python_assets.suppression.source import Source

_SETTINGS = (
    "name measurements outcome markers covariates comparators subgroups analyses index validation robustness "
    "baselines kinetics models gates"
)


def release(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Without the digests of the input and the study, against which a guess at a hidden value could be tried."""
    settings = {key: value for key, value in json.loads(rows["settings"][0]).items() if key in _SETTINGS.split()}
    for covariate in settings.get("covariates", {}).values():
        covariate.pop("levels", None)
    keys = "release_id study published_at model_id code_digest has_stay_ids sepsimart_version format_version"
    return Columns(f"{keys} outcome_name horizon_days analyses")(rows, source).assign(settings=json.dumps(settings))


def with_event_rate(rule: Columns, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = rule(rows, source)
    rates = source.weighted_rate(rows["n_events"], rows["event_rate"])
    return shared.assign(event_rate=rates.where(shared["n_events"].notna()))


def own_release(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A history's other rows are of releases that may differ from this one by a single patient."""
    return rows[rows["release_id"].isin(source.read("release")["release_id"])]


def _has_enough_patients(rows: pd.DataFrame, issues: pd.DataFrame, keys: list[str]) -> "pd.Series[bool]":
    """Whether the cells that were set aside, of which one patient can have hundreds, are those of 10 patients."""
    n = rows[keys].merge(issues.groupby(keys, dropna=False, as_index=False)["patient"].nunique(), how="left")["patient"]
    return (n >= MIN_COUNT).set_axis(rows.index)


def _issues(source: Source) -> pd.DataFrame:
    """A row of the stays that is in no stay counts as a patient, if it has no id that says otherwise."""
    stays = source.tables("stays").project("stay_id, patient_id").set_alias("known")
    issues = source.tables("input_issues").set_alias("listed").join(stays, "stay_id", "left")
    patient = "coalesce(patient_id, stay_id, if(source = 'stays', concat(file, ':', row_number), null))"
    return pd.DataFrame(issues.project(f"source, field, reason, {patient} as patient").distinct().df())


def row_accounting(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    issues = source.once(_issues).rename(columns={"reason": "status"})
    is_listed = rows["status"].isin(issues["status"])
    is_enough = _has_enough_patients(rows, issues, ["source", "status"]) | ~is_listed
    is_enough &= (rows["n_rows"] >= source.limit) & (source.read("sample_accounting")["n_patients"].max() >= MIN_COUNT)
    return rows[["source", "status", "description"]].assign(n_rows=shared_count(rows["n_rows"], is_enough))


def issue_summary(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    is_enough = _has_enough_patients(rows, source.once(_issues), ["source", "field", "reason"])
    shared = with_event_rate(Columns("source field reason", "n_stays n_events"), rows, source)
    return shared.assign(n_values=shared_count(rows["n_values"], is_enough))


def input_quality(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rule = Columns("field role unit", "n_stays", readings="median", quartiles="lower_quartile upper_quartile")
    shared, issues, reasons = rule(rows, source), source.once(_issues), source.read("reasons")
    faults = issues[issues["reason"].isin(reasons.loc[reasons["is_fault"].astype(bool), "reason"])]
    return shared.assign(
        coverage=shared["n_stays"] / rounded(source.read("sample_accounting")["n_stays"].max()),
        n_values=shared_count(rows["n_values"], shared["n_stays"] > 0),
        n_set_aside=shared_count(rows["n_set_aside"], _has_enough_patients(rows, issues, ["field"])),
        n_unusable=shared_count(rows["n_unusable"], _has_enough_patients(rows, faults, ["field"])),
    )


def baseline_table(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # sample_accounting has the outcome by split.
    rows = source.without_rare_levels(rows[rows["role"] != "outcome"], "variable")
    keys = "grouped_by role variable unit level stay_group summary"
    shared = Columns(keys, "n_observed n_missing", readings="median", quartiles="q1 q3")(rows, source)
    wholes = rows.groupby(["grouped_by", "variable"])[["n_observed", "n_missing"]].transform("max")
    shared = without_telling_zeros(shared, wholes, source)
    limit = np.where(rows["stay_group"] == "event", source.event_limit, source.limit)
    shared["n_level"] = shared_part(rows["n_level"], rows["n_observed"], rows["n_level"] >= limit)
    shared["share"] = shared["n_level"] / shared["n_observed"]
    # The mean of a yes-or-no number is a count, so only a variable that looks normal has one.
    is_normal = (rows["summary"] == "mean_sd") & shared["median"].notna()
    decimals = rows["variable"].map(source.variables["decimals"]).astype(float) + 1
    return shared.assign(
        **{name: np.where(is_normal, readings(rows[name], decimals), np.nan) for name in ("mean", "sd")}
    )


def baseline_tests(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A category's test is a function of its counts, and so is made again from the rounded ones."""
    keys, published = ["grouped_by", "variable"], source.read("baseline_table")
    sizes = published.groupby(keys, as_index=False).agg(n=("n_observed", "min"), n_levels=("level", "nunique"))
    rows = rows[rows["role"] != "outcome"].join(sizes.set_index(keys), on=keys)
    is_number = (rows["n_levels"] == 0) & ~about_variable(rows, "is_binary", source)
    rule = Columns("grouped_by role variable note", "n", {"standardised_difference": 2}, p_values="p_value")
    shared = rule(rows.assign(n=rows["n"].where(is_number)), source).drop(columns="n")
    shared["test"] = rows["test"].where(shared["p_value"].notna())
    known = source.read("sample_accounting").set_index("analysis_set").loc["outcome_known"]
    levels = baseline_table(published, source).query("level.notna() and stay_group != 'all'")
    for key, part in levels.groupby(keys):
        counts = part.pivot(index="stay_group", columns="level", values="n_level").to_numpy()
        at = shared.index[(shared[keys] == key).all(axis=1)]
        if counts.shape[1] > 1 and (counts > 0).all():
            # The published test has one stay of each patient.
            test = chi2_contingency(counts * round(known["n_patients"] / known["n_stays"], 1))
            difference = category_difference(*(counts / counts.sum(axis=1, keepdims=True)))
            shared.loc[at, ["p_value", "standardised_difference"]] = [*p_values([test.pvalue]), round(difference, 2)]
            shared.loc[at, ["test", "note"]] = ["chi_square", "on the rounded counts of the levels that are shown"]
    return shared


def kinetics(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rule = Columns(
        "marker unit stay_group note",
        "n_stays",
        p_values="p_value",
        readings="baseline_median later_median change_median",
        quartiles="baseline_q1 baseline_q3 later_q1 later_q3 change_q1 change_q3",
    )
    shared = without_telling_zeros(rule(rows, source), rows.groupby("marker")[["n_stays"]].transform("max"), source)
    return shared.assign(note=shared["note"].where(shared["n_stays"].notna(), SUPPRESSED))


def kinetics_missing(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = Columns("marker day note", "n_stays n_missing n_status_unknown")(rows, source)
    for name in ("n_event_before", "n_event_free"):
        shared[name] = shared_part(rows[name], rows["n_missing"], rows[name] >= source.limit)
    return shared


def missingness_tests(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Without Fisher's test, whose p-value is a function of four counts."""
    rows["n_rarer"] = np.minimum(rows["n_missing"], rows["n_stays"] - rows["n_missing"])
    rule = Columns(
        "marker severity_score note",
        "n_rarer n_stays n_missing",
        {"odds_ratio ci_low ci_high": 2},
        p_values="bei_p_value odds_p_value",
    )
    shared = rule(rows, source).drop(columns="n_rarer")
    return shared.assign(share_missing=shared["n_missing"] / shared["n_stays"])


def robustness_stability(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    changes = [f"{name}_changed" for name in ("tipping_marker", "energy_tier", "taxonomy_tier")]
    shared = Columns("variant imputation", " ".join(["n_stays", *(f"n_{name}" for name in changes)]))(rows, source)
    return shared.assign(**{f"share_{name}": shared[f"n_{name}"] / shared["n_stays"] for name in changes})


def frozen_inputs(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # A note can list a category's levels, in brackets.
    notes = [note and note.partition(" (")[0] for note in rows["note"].replace(np.nan, None)]
    return Columns("name role is_mapped", "n_observed")(rows, source).assign(note=notes)


def drift(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Without the p-values, which are functions of the counts."""
    rows["n_fewer"] = rows[["n_training", "n_stays"]].min(axis=1)
    levels = {"training_level": "n_training", "current_level": "n_stays"}
    rule = Columns(
        "scope kind name statistic note", "n_fewer n_training n_stays", {"value": 2}, readings=" ".join(levels)
    )
    shared, is_rate = rule(rows, source).drop(columns="n_fewer"), rows["statistic"] != "psi"
    for level, size in levels.items():
        missing = (rows[level] * rows[size]).round()
        shared[level] = shared[level].mask(is_rate, shared_count(missing, missing >= source.limit) / shared[size])
    is_drifted = rows["drifted"].eq(True).fillna(False).astype(bool)
    # Where it has drifted, a hidden count of missing values stands for 5, so that a feed which stopped still shows.
    training, current = (shared[level].fillna(STEP / shared[size]) for level, size in levels.items())
    shared["value"] = shared["value"].mask(
        is_rate, (current - training).where(shared[[*levels]].notna().all(axis=1) | is_drifted)
    )
    shared["note"] = shared["note"].mask(shared["value"].isna() & rows["value"].notna(), SUPPRESSED)
    return shared.assign(drifted=rows["drifted"].where(rows["n_fewer"] >= source.limit))


def drift_bins(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = Columns("scope kind name bin level", "n_training n_stays", readings="value_above value_up_to")(
        rows, source
    )
    wholes = rows.groupby(["scope", "kind", "name"])[["n_training", "n_stays"]].transform("sum")
    shared = without_telling_zeros(shared, wholes, source)
    for share, size in (("training_share", "n_training"), ("share", "n_stays")):
        shared[share] = shared[size] / rounded(wholes[size])
    return shared
