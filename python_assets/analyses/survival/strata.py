"""Survival overall, by energy tier and by each marker's thirds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sepsimart.python_assets.analyses.survival.curves import aalen_johansen, curve_days, landmark_days, log_rank
from sepsimart.python_assets.analyses.survival.follow_up import FollowUp
from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.scorers.index.model import TIERS
from sepsimart.python_assets.stats.bins import rank_bins

_THIRDS = {0: (), 1: ("all",), 2: ("low", "high"), 3: ("low", "middle", "high")}


@dataclass(frozen=True)
class Stratum:
    name: str
    members: Flags
    value_above: float = np.nan
    value_up_to: float = np.nan


def thirds(values: Floats) -> list[Stratum]:
    """Splits a marker into thirds by rank. Equal values stay together, so a marker like GCS may give two groups."""
    observed = values[~np.isnan(values)]
    tops = pd.Series(observed).groupby(rank_bins(rankdata(observed), 3)).max().tolist()
    cuts = [np.nan, *tops[:-1], np.nan]
    return [
        Stratum(name, ~(np.isnan(values) | (values <= above) | (values > up_to)), above, up_to)
        for name, above, up_to in zip(_THIRDS[len(tops)], cuts, cuts[1:], strict=False)
    ]


def survival_by_stratum(
    follow_up: FollowUp, markers: pd.DataFrame, tiers: "pd.Series[str]", horizon_days: float | None
) -> dict[str, pd.DataFrame]:
    """The tables survival_curves, survival_strata and survival_tests. The arguments have a row per followed stay."""
    if not len(follow_up):
        return {}
    last_day = horizon_days or float(follow_up.days.max())
    days = curve_days(follow_up, last_day)
    curves, summaries, tests = [], [], []
    for variable, strata in _stratifications(markers, tiers):
        groups = [follow_up.take(stratum.members) for stratum in strata]
        for position, (stratum, group) in enumerate(zip(strata, groups, strict=True), start=1):
            key = {"variable": variable, "stratum": stratum.name}
            curves.append(aalen_johansen(group, days).assign(**key, is_landmark=np.isin(days, landmark_days(last_day))))
            summaries.append(
                key
                | {"sort_order": position, "value_above": stratum.value_above, "value_up_to": stratum.value_up_to}
                | {"n_stays": len(group), "n_events": group.n_events}
                | curves[-1].iloc[-1][["day", "survival", "ci_low", "ci_high", "note"]].to_dict()
            )
        if variable != "overall":
            counts = {"n_stays": sum(map(len, groups)), "n_events": sum(group.n_events for group in groups)}
            tests.append({"variable": variable, **counts, **log_rank(groups)})
    return {
        "survival_curves": stack(curves),
        "survival_strata": pd.DataFrame(summaries),
        "survival_tests": pd.DataFrame(tests),
    }


def _stratifications(markers: pd.DataFrame, tiers: "pd.Series[str]") -> Iterator[tuple[str, list[Stratum]]]:
    yield "overall", [Stratum("all", np.ones(len(markers), dtype=bool))]
    if tiers.notna().any():
        yield "energy_tier", [Stratum(tier, (tiers == tier).to_numpy()) for tier in TIERS if (tiers == tier).any()]
    for name, values in markers.items():
        yield f"marker:{name}", thirds(values.to_numpy())
