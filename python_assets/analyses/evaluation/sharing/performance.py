"""The shareable form of the scorers' metrics and curves: overall, by subgroup and by period."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.evaluation.censoring import weights_within
from sepsimart.python_assets.analyses.evaluation.sharing import curves
from sepsimart.python_assets.analyses.evaluation.subgroups import Subgroups
from sepsimart.python_assets.stats.metrics import OF_ALERTS
from sepsimart.python_assets.suppression.columns import (
    Columns,
    about_variable,
    area_decimals,
    p_values,
    three_digits,
    to_decimals,
)
from sepsimart.python_assets.suppression.counts import FLAG, MIN_COUNT, SUPPRESSED, Group, rate, rounded
from sepsimart.python_assets.suppression.source import Source

INTERVAL = ["estimate", "ci_low", "ci_high"]
SCORED = ["scorer", "validation"]
_AREAS = ("auroc", "auprc", "brier")
_CALIBRATION = {
    **dict.fromkeys(("calibration_slope", "calibration_intercept", "calibration_in_the_large"), 2),
    **dict.fromkeys(("hosmer_lemeshow_chi_square", "hosmer_lemeshow_df"), 0),
}
_CUT_POINT = re.compile(r"(?:(?<=^above )|(?<=up to ))-?[0-9.]+(?:e[+-]?[0-9]+)?(?=,|$)")


def recount(source: Source) -> dict[str, pd.DataFrame]:
    """By table, the rows that are counted again from the predictions. Each scorer's predictions are read once."""
    parts = defaultdict(list)
    for scorer, validation in source.read("metrics").query("n_stays > 0")[SCORED].drop_duplicates().to_numpy():
        stays = source.with_outcomes(
            "predictions", "risk_score, probability, alert", scorer=scorer, validation=validation, repetition=1
        )
        for table, rows in _recounted(stays.dropna(subset="risk_score"), scorer, validation, source):
            if len(rows):
                parts[table].append(rows.assign(scorer=scorer, validation=validation))
    return {table: pd.concat(rows, ignore_index=True) for table, rows in parts.items()}


def _recounted(stays: pd.DataFrame, scorer: str, validation: str, source: Source) -> Iterator[tuple[str, pd.DataFrame]]:
    group = Group.of(stays)
    yield "curve_points", curves.curve_points(group, stays["risk_score"].to_numpy())
    if len(stays) and stays["probability"].notna().all():
        yield "decision_curves", curves.decision_curve(group, stays["probability"].to_numpy())
        yield "calibration_bins", curves.calibration_bins(group, stays["probability"].to_numpy())
    if len(stays) and stays["alert"].notna().all():
        alert = stays["alert"].to_numpy(dtype=bool)
        yield "confusion_matrices", curves.confusion_matrix(group, alert)
        yield "metrics", _estimates(curves.alert_metrics(group, alert))
        for covariate, levels in source.once(subgroup_levels).items():
            orders, within = levels.reindex(stays["stay"]).to_numpy(), Group.of(_reweighted(stays, levels, source))
            for order in np.unique(orders):
                found = _estimates(curves.alert_metrics(within.take(orders == order), alert[orders == order]))
                yield "subgroup_metrics", found.assign(covariate=covariate, level_order=order)
    periods = source.read("period_metrics")
    for period in periods.loc[(periods[SCORED] == (scorer, validation)).all(axis=1), "period"].unique():
        starts = source.once(_stays)["time_zero"].dt.to_period(period[0].upper()).dt.start_time
        for start, own in _reweighted(stays, starts, source).groupby(starts.reindex(stays["stay"]).to_numpy()):
            yield "period_metrics", _estimates(event_rates(own)).assign(period_start=start)


def _reweighted(stays: pd.DataFrame, groups: "pd.Series[Any]", source: Source) -> pd.DataFrame:
    """The stays with censoring weights from within each subgroup or period, as the published table uses."""
    weights = pd.Series(weights_within(source.once(_stays), groups), groups.index)
    return stays.assign(weight=weights.reindex(stays["stay"]).to_numpy())


def event_rates(stays: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    """The observed and the predicted event rate.

    Both come from rounded counts: with calibration in the large, an exact prediction would reveal the observed count.
    """
    group = Group.of(stays)
    observed, expected = group.outcomes(), float(rounded(np.sum(group.weights * stays["probability"].to_numpy())))
    return {
        "event_rate": (observed["event_rate"], observed["ci_low"], observed["ci_high"]),
        "mean_probability": (rate(expected, group.weight, 1)[0] if group.is_enough else np.nan, np.nan, np.nan),
    }


def _estimates(by_metric: dict[str, tuple[float, ...]]) -> pd.DataFrame:
    return pd.DataFrame([(metric, *values) for metric, values in by_metric.items()], columns=["metric", *INTERVAL])


def _stays(source: Source) -> pd.DataFrame:
    follow_up = "time_zero, outcome_status, follow_up_days, weight, weight_group"
    stays = source.tables("stays").project(f"hash(stay_id) as stay, hash(patient_id) as patient, {follow_up}")
    return pd.DataFrame(stays.df()).set_index("stay")


def subgroup_levels(source: Source) -> dict[str, "pd.Series[int]"]:
    """By covariate, each stay's level_order."""
    stays, orders = source.once(_stays).index, {}
    for name in source.read("subgroup_metrics")["covariate"].unique():
        rows = source.with_stays("covariate_values", covariate=name).project("stay, value, level").df()
        values = rows.set_index("stay")["level" if rows["level"].notna().any() else "value"].reindex(stays)
        orders[name] = pd.Series(Subgroups.of(name, values).level_of_stay + 1, stays)
    return orders


def recounted(table: str, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The rule for a curve or a confusion matrix: the recounted rows, for the scorers that have published ones."""
    found = source.once(recount).get(table, rows[:0])
    return found.merge(rows[SCORED].drop_duplicates()).filter([*rows.columns, FLAG])


def metrics(table: str, keys: str, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The rule for a table with a row per metric. A metric that this function does not know is hidden."""
    shared = Columns(f"{keys} metric", "n_stays n_events", coefficients=" ".join(INTERVAL))(rows, source)
    metric, is_binary = rows["metric"], about_variable(rows, "is_binary", source)
    # A yes-or-no score's calibration would reveal its four counts.
    decimals = np.where(metric.isin(_AREAS), area_decimals(rows, source), metric.map(_CALIBRATION).mask(is_binary))
    p_value = np.where((metric == "hosmer_lemeshow_p") & ~is_binary, p_values(shared["estimate"]), np.nan)
    shared[INTERVAL] = to_decimals(shared[INTERVAL], decimals[:, None])
    shared["estimate"] = shared["estimate"].fillna(pd.Series(p_value, rows.index))
    if (found := source.once(recount).get(table)) is not None:
        on = list(found.columns.difference(INTERVAL))
        rates = rows[on].merge(found, how="left", on=on)[INTERVAL].set_axis(rows.index)
        is_rate = metric.isin([*OF_ALERTS, "event_rate", "mean_probability"]) & rows["estimate"].notna()
        shared.loc[is_rate, INTERVAL] = rates[is_rate]
    if "note" in rows:
        is_shown = shared["estimate"].notna()
        is_explained = rows["estimate"].isna() & shared["n_events"].notna()
        shared["note"] = rows["note"].astype(object).where(is_shown | is_explained, SUPPRESSED)
        shared["ci_method"] = rows["ci_method"].astype(object).mask(metric == "f1", "wilson").where(is_shown)
    return shared


def by_subgroup(shared: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out the levels of under 10 patients, and rounds the cut points in the names of a number's thirds."""
    common = {
        (covariate, order)
        for covariate, orders in source.once(subgroup_levels).items()
        for order, n in source.once(_stays)["patient"].groupby(orders).nunique().items()
        if n >= MIN_COUNT
    }
    shared = shared.loc[[key in common for key in zip(shared["covariate"], shared["level_order"], strict=True)]]
    # A scorer with no count to show is dropped, since its empty levels would reveal the level of its few patients.
    keys = list(shared.columns.intersection(["covariate", "scorer", "scorer_a", "scorer_b", "validation"]))
    shared = shared[shared.groupby(keys)["n_stays"].transform("max") > 0]
    names = {
        name: _CUT_POINT.sub(lambda cut: f"{three_digits(float(cut[0])):g}", name) for name in shared["level"].dropna()
    }
    return shared.assign(level=shared["level"].map(names))


def wide_metrics(keys: str, rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The rule for a table with a column per metric. It gives the same values as the shareable `metrics`."""
    shared = Columns(keys, "n_stays n_events")(rows, source)
    about = rows.assign(validation=rows.get("validation", "holdout"))[[*SCORED, "n_stays", "n_events"]]
    for metric in rows.columns.intersection([*_AREAS, *_CALIBRATION, *OF_ALERTS]):
        names = [metric, f"{metric}_ci_low", f"{metric}_ci_high"]
        long = about.join(rows[names].set_axis(INTERVAL, axis=1)).assign(metric=metric)
        shared[names] = metrics("metrics", "scorer", long, source)[INTERVAL]
    return shared


def leaderboard(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The common AUROC gets two decimals, since the table lacks the event count that could justify a third."""
    shared = wide_metrics("scorer label kind twin_of validation probability_source", rows, source)
    common = Columns("", "n_common_stays", {"common_auroc": 2, "auroc_rank": 0})(rows, source)
    return shared.join(common[shared["auroc"].notna()])


def chance_tests(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows = rows.merge(source.read("metrics").query("metric == 'auroc'")[[*SCORED, "n_stays", "n_events"]], how="left")
    return Columns("scorer validation method beats_chance", "n_stays n_events", p_values="p_value")(rows, source)
