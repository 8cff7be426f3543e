"""How each marker changed, by outcome, among the stays that have both values."""

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.repeats import ONE_STAY_EACH, first_stays
from sepsimart.python_assets.stats.sample import Row


def marker_changes(cohort: Cohort, later: pd.DataFrame) -> pd.DataFrame:
    """`later` has the cohort's rows, and a column for each marker that is measured again."""
    groups = {"all": np.ones(len(cohort), dtype=bool), "event": cohort.outcome == 1, "no_event": cohort.outcome == 0}
    rows = []
    for marker in (marker for marker in cohort.panel if marker.name in later):
        before, after = cohort.markers[marker.name].to_numpy(), later[marker.name].to_numpy()
        for group, members in groups.items():
            paired = members & ~np.isnan(before + after)
            keys: Row = {"marker": marker.name, "unit": marker.unit or None, "stay_group": group}
            rows.append(keys | _change(before[paired], after[paired], cohort.patients[paired]))
    return pd.DataFrame(rows)


def _change(before: Floats, after: Floats, patients: Ints) -> Row:
    # Rounded, so that equal changes tie whatever the unit conversion left in their last bits.
    change = np.round(after - before, 9)
    row: Row = {"n_stays": len(change)}
    for name, values in {"baseline": before, "later": after, "change": change}.items():
        quartiles = np.percentile(values, [25, 50, 75]) if len(values) else [np.nan] * 3
        row |= {f"{name}_{part}": value for part, value in zip(("q1", "median", "q3"), quartiles, strict=True)}
    tested = change[first_stays(patients)]
    if len(tested) < 2:
        return row | {"p_value": np.nan, "note": "fewer than two patients have both values"}
    if not tested.any():
        return row | {"p_value": np.nan, "note": "no value changed"}
    note = ONE_STAY_EACH if len(tested) < len(change) else None
    return row | {"p_value": wilcoxon(tested, correction=True).pvalue, "note": note}
