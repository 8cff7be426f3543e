"""One scorer's alerts and curves, from the rounded counts of its out-of-sample predictions."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.stats.calibration import N_GROUPS
from sepsimart.python_assets.stats.curves import FOCUS_PERCENTS, MAX_STEPS
from sepsimart.python_assets.suppression.counts import FLAG, MIN_COUNT, Group, rate, rounded

PERCENTS = np.arange(5, 100, 5)


def _cells(group: Group, alert: Flags) -> dict[str, Group]:
    event = group.is_event
    return {
        "n_true_positive": group.take(alert & event),
        "n_false_negative": group.take(~alert & event),
        "n_false_positive": group.take(alert & ~event),
        "n_true_negative": group.take(~alert & ~event),
    }


def confusion_matrix(group: Group, alert: Flags) -> pd.DataFrame:
    counts = {
        name: float(rounded(len(cell))) if cell.is_enough else np.nan for name, cell in _cells(group, alert).items()
    }
    return pd.DataFrame([counts | {FLAG: np.isnan(list(counts.values())).any()}])


def alert_metrics(group: Group, alert: Flags) -> dict[str, tuple[float, ...]]:
    """The alert metrics with their intervals.

    A hidden cell is taken from the rounded totals, which are shared anyway.
    """
    event, everyone = group.is_event, np.ones(len(group), dtype=bool)
    tp, fn, fp, tn = (cell.weight if cell.is_enough else np.nan for cell in _cells(group, alert).values())
    fn = group.take(event).weight - tp if np.isnan(fn) else fn
    fp = group.take(~event).weight - tn if np.isnan(fp) else fp

    def share(hits: float, misses: float, among: Flags, is_hit: Flags = alert == event) -> tuple[float, ...]:
        return rate(hits, hits + misses, group.take(among).effective_size(is_hit[among]) if hits > 0 else 0)

    return {
        "accuracy": share(tp + tn, fn + fp, everyone),
        "sensitivity": share(tp, fn, event),
        "specificity": share(tn, fp, ~event),
        "ppv": share(tp, fp, alert),
        "npv": share(tn, fn, ~alert),
        # F1 is 2J / (1 + J), where J is the share of true alerts among the stays with an alert or the event.
        "f1": tuple(2 * j / (1 + j) for j in share(tp, fn + fp, alert | event)),
        "alerts_per_100": tuple(100 * value for value in share(tp + fp, fn + tn, everyone, alert)),
    }


def _alerts_from(group: Group, score: Floats, cuts: Floats) -> pd.DataFrame:
    """For each cut, the true and false alerts at or above it, plain and weighted. Cuts with too few are left out."""
    columns = {}
    for name, side in (("true", group.is_event), ("false", ~group.is_event)):
        order = np.flatnonzero(side)[np.argsort(-score[side], kind="stable")]
        stays, n = group.take(order), np.searchsorted(-score[order], -cuts, side="right")
        n_patients = np.r_[0, np.cumsum(~pd.Index(stays.patients).duplicated())][n]
        columns[f"n_{name}_positive"] = np.where(n_patients >= MIN_COUNT, rounded(n), np.nan)
        columns[name] = rounded(np.r_[0, np.cumsum(stays.weights)][n])
    return pd.DataFrame(columns).dropna()


def curve_points(group: Group, risk: Floats) -> pd.DataFrame:
    counts = ["n_true_positive", "n_false_positive"]
    points = _alerts_from(group, risk, np.unique(risk)[::-1]).drop_duplicates(counts, keep="last")
    if points.empty:
        return points
    points = pd.concat([points[:1] * 0, points], ignore_index=True)
    points["sensitivity"], points["false_positive_rate"] = (points[n] / points[n].iloc[-1] for n in ("true", "false"))
    if len(points) > MAX_STEPS:
        along = points["sensitivity"] + points["false_positive_rate"]
        points = points.iloc[np.unique(np.searchsorted(along, np.linspace(0, 2, MAX_STEPS + 1)))]
    points = points.assign(point=range(len(points)), ppv=points["true"] / (points["true"] + points["false"]))
    return points.drop(columns=["true", "false"]).assign(**{FLAG: False})


def decision_curve(group: Group, probability: Floats) -> pd.DataFrame:
    points = _alerts_from(group, probability, PERCENTS / 100)
    percents = PERCENTS[points.index]
    odds, events, others = percents / (100 - percents), *(group.take(group.is_event == y).weight for y in (1, 0))
    return points[["n_true_positive", "n_false_positive"]].assign(
        threshold=percents / 100,
        net_benefit=(points["true"] - points["false"] * odds) / (events + others),
        net_benefit_treat_all=(events - others * odds) / (events + others),
        net_benefit_treat_none=0.0,
        in_focus_range=np.clip(percents, *FOCUS_PERCENTS) == percents,
        **{FLAG: False},
    )


def calibration_bins(group: Group, probability: Floats) -> pd.DataFrame:
    """Tenths, pooled from the lowest up until each pool has an event rate. What is left over joins the last pool."""
    tenth = rank_bins(rankdata(probability), N_GROUPS)

    def pool(low: int, high: int) -> dict[str, float]:
        rows = (low <= tenth) & (tenth < high)
        mean = np.average(probability[rows], weights=group.weights[rows]) if rows.any() else np.nan
        return group.take(rows).outcomes() | {"mean_probability": float(f"{mean:.2g}"), "low": low}

    pools: list[dict[str, float]] = []
    low = 0
    for high in range(1, N_GROUPS + 1):
        if (found := pool(low, high))["event_rate"] > 0:
            pools, low = [*pools, found], high
    while pools and tenth.max() >= low:
        low = int(pools.pop()["low"])
        if (found := pool(low, N_GROUPS))["event_rate"] > 0:
            pools, low = [*pools, found], N_GROUPS
    return pd.DataFrame(pools).assign(bin=range(1, len(pools) + 1))
