"""The shareable form of the kinetics tables."""

import pandas as pd

from sepsimart.python_assets.suppression.columns import (
    Columns,
    Rule,
    hide_revealing_zeros,
)
from sepsimart.python_assets.suppression.counts import SUPPRESSED, shared_part
from sepsimart.python_assets.suppression.source import Source


def kinetics(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rule = Columns(
        "marker unit stay_group note",
        "n_stays",
        p_values="p_value",
        medians="baseline_median later_median change_median",
        quartiles="baseline_q1 baseline_q3 later_q1 later_q3 change_q1 change_q3",
    )
    shared = hide_revealing_zeros(rule(rows, source), rows.groupby("marker")[["n_stays"]].transform("max"), source)
    return shared.assign(note=shared["note"].where(shared["n_stays"].notna(), SUPPRESSED))


def kinetics_missing(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = Columns("marker day note", "n_stays n_missing n_status_unknown")(rows, source)
    for name in ("n_event_before", "n_event_free"):
        shared[name] = shared_part(rows[name], rows["n_missing"], rows[name] >= source.min_stays)
    return shared


RULES: dict[str, Rule] = {"kinetics": kinetics, "kinetics_missing": kinetics_missing}
