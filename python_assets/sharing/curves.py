"""Rules for the calibration, decision, ROC and precision-recall curves.

All of them cut one ranking of the same stays, so a cut in one could be subtracted from a cut in another. A curve keeps
a point only if the events, and the non-events, between it and every cut that is already shown are none or many.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.evaluation.estimate import Z_95
from sepsimart.python_assets.evaluation.proportions import wilson_interval
from sepsimart.python_assets.sharing.cells import (
    Ladder,
    Point,
    any_small,
    grain,
    has_enough,
    lies_on,
    round_to,
    without_counts,
)
from sepsimart.python_assets.sharing.ledger import Group
from sepsimart.python_assets.sharing.sheet import Sharing, Sheet

ALERTS = ["n_true_positive", "n_false_positive"]
THRESHOLD_STEP_PERCENT = 5


class Curves:
    """Its methods are the three rules, which run in the order in which they stand here."""

    def __init__(self) -> None:
        self._ladders: dict[tuple[str, str], Ladder] = {}
        self._totals: dict[tuple[str, str], Point] = {}
        self._alerts: dict[tuple[str, str], Point] = {}

    def calibration_bins(self, sheet: Sheet, sharing: Sharing) -> None:
        pooled = []
        for key, part in self._scored(sheet, sharing, "bin"):
            events, stays = (part[name].to_numpy()[::-1] for name in ("n_events", "n_stays"))
            path = np.column_stack([events.cumsum(), (stays - events).cumsum()])[::-1]
            ladder = self._ladders[key] = self._ladder(sharing, key, path)
            starts = np.array([True, *(ladder.admit(tuple(cut)) for cut in path[1:])])
            pooled.append(_pooled_bins(part.assign(bin=starts.cumsum())))
        if not _replace(sheet, pooled):
            return
        rows, is_counted = sheet.rows, self._is_counted(sheet, sharing)
        sizes = rows.groupby(["scorer", "validation"])["n_stays"].transform("sum")
        is_sized = sharing.ledger.shows_sizes(sizes)
        for name in ("event_rate", "ci_low", "ci_high"):
            rows[name] = np.where(is_counted, rows[name], without_counts(rows[name], rows["n_stays"], is_sized))
        sheet.show("scorer validation bin event_rate ci_low ci_high")
        sheet.show_rounded("mean_probability")
        sheet.show("n_stays n_events", is_counted)

    def decision_curves(self, sheet: Sheet, sharing: Sharing) -> None:
        kept = []
        for key, part in self._scored(sheet, sharing, "threshold"):
            ladder = self._ladders.get(key) or self._ladder(sharing, key, part[ALERTS].to_numpy())
            self._ladders[key] = ladder
            even = part[(part["threshold"] * 100).round() % THRESHOLD_STEP_PERCENT == 0]
            even = even.sort_values("in_focus_range", ascending=False, kind="stable")
            fitting = even[[ladder.admit(tuple(cut)) for cut in even[ALERTS].to_numpy()]].sort_values("threshold")
            events, others = self._totals[key]
            size = events + others
            is_sized, is_counted = sharing.ledger.shows(Group(size, events))
            if not is_counted:
                odds = fitting["threshold"] / (1 - fitting["threshold"])
                rate = without_counts(events / size, size, is_sized)
                benefit = without_counts(fitting["net_benefit"], size, is_sized)
                fitting = fitting.assign(net_benefit=benefit, net_benefit_treat_all=rate - (1 - rate) * odds)
            kept.append(fitting)
        _replace(sheet, kept)
        sheet.show(
            "scorer validation threshold net_benefit net_benefit_treat_all net_benefit_treat_none in_focus_range"
        )
        sheet.show(" ".join(ALERTS), self._is_counted(sheet, sharing))

    def curve_points(self, sheet: Sheet, sharing: Sharing) -> None:
        coarse = []
        for key, part in self._scored(sheet, sharing, "point"):
            path = part[ALERTS].to_numpy()
            ladder = self._ladder(sharing, key, path)
            ladder.points += [cut for cut in self._ladders.get(key, Ladder()).points if lies_on(cut, path)]
            # The cuts that other tables show are points of this curve too.
            points: list[Point] = []
            for cut in [*ladder.points, *(tuple(cut) for cut in path if ladder.admit(tuple(cut)))]:
                if not points or (lies_on(cut, np.array(points)) and Ladder(points).fits(cut)):
                    points.append(cut)
            true, false = np.array(sorted(set(points))).T
            rates = {
                "sensitivity": true / true[-1],
                "false_positive_rate": false / false[-1],
                "ppv": np.r_[np.nan, true[1:] / (true + false)[1:]],
            }
            if not sharing.ledger.shows(Group(true[-1] + false[-1], true[-1]))[1]:
                rates = {name: round_to(rate, grain(min(true[-1], false[-1]))) for name, rate in rates.items()}
            keys = {"scorer": key[0], "validation": key[1], "point": np.arange(len(true))}
            coarse.append(pd.DataFrame(keys | dict(zip(ALERTS, (true, false), strict=True)) | rates))
        _replace(sheet, coarse)
        sheet.show("scorer validation point sensitivity false_positive_rate ppv")
        sheet.show(" ".join(ALERTS), self._is_counted(sheet, sharing))

    def _scored(self, sheet: Sheet, sharing: Sharing, order: str) -> Iterable[tuple[tuple[str, str], pd.DataFrame]]:
        """Each curve that rests on enough events and non-events."""
        metrics, matrices = sharing.read("metrics"), sharing.read("confusion_matrices")
        judged = metrics[(metrics["metric"] == "auroc") & has_enough(metrics["n_stays"], metrics["n_events"])]
        self._totals = {
            (row["scorer"], row["validation"]): (row["n_events"], row["n_stays"] - row["n_events"])
            for row in judged.to_dict("records")
        }
        self._alerts = {
            (row["scorer"], row["validation"]): (row["n_true_positive"], row["n_false_positive"])
            for row in matrices.to_dict("records")
            if not any_small(*(count for name, count in row.items() if str(name).startswith("n_")))
        }
        return [
            (key, part.sort_values(order)) for key, part in sheet.groups("scorer validation") if key in self._totals
        ]

    def _ladder(self, sharing: Sharing, key: tuple[str, str], path: Floats) -> Ladder:
        total = self._totals[key]
        shown = [self._alerts.get(key, total), *sharing.ledger.cuts(key[0], total)]
        return Ladder([(0, 0), total, *(cut for cut in shown if lies_on(cut, path))])

    def _is_counted(self, sheet: Sheet, sharing: Sharing) -> list[bool]:
        totals = (self._totals[key] for key in zip(sheet.rows["scorer"], sheet.rows["validation"], strict=True))
        return [sharing.ledger.shows(Group(events + others, events))[1] for events, others in totals]


def _pooled_bins(bins: pd.DataFrame) -> pd.DataFrame:
    """Joins the bins that have the same number. The pool's interval takes their mean design effect."""
    means = bins.assign(design_effect=bins["n_stays"] / _effective_sizes(bins))[["mean_probability", "design_effect"]]
    sums = bins[["scorer", "validation", "bin", "n_stays", "n_events"]].join(means.mul(bins["n_stays"], axis=0))
    pools = sums.groupby(["scorer", "validation", "bin"], as_index=False).sum()
    pools[means.columns] = pools[means.columns].div(pools["n_stays"], axis=0)
    low, high = wilson_interval(*(pools[count] / pools["design_effect"] for count in ("n_events", "n_stays")))
    return pools.assign(event_rate=pools["n_events"] / pools["n_stays"], ci_low=low, ci_high=high)


def _effective_sizes(bins: pd.DataFrame) -> "pd.Series[float]":
    """The size behind each Wilson interval, which is below the stays where patients repeat."""
    rate, low, high = bins["event_rate"], bins["ci_low"], bins["ci_high"]
    # The ends' product is rate² / (1 + z² / size), and likewise for their complements.
    return Z_95**2 / ((rate**2 + (1 - rate) ** 2) / (low * high + (1 - low) * (1 - high)) - 1)


def _replace(sheet: Sheet, parts: list[pd.DataFrame]) -> bool:
    filled = [part for part in parts if len(part)]
    sheet.replace(pd.concat(filled) if filled else sheet.rows[:0])
    return bool(filled)
