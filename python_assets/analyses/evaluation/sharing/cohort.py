"""The shareable form of Table 1, of its tests, and of the sample sizes."""

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from sepsimart.python_assets.analyses.evaluation.baseline_table import category_difference
from sepsimart.python_assets.analyses.evaluation.sample_size import ASSUMED_NAGELKERKE_R2, max_cox_snell_r2, riley_size
from sepsimart.python_assets.suppression.columns import (
    Columns,
    about_variable,
    hide_revealing_zeros,
    p_values,
    three_digits,
)
from sepsimart.python_assets.suppression.counts import shared_part
from sepsimart.python_assets.suppression.source import Source


def baseline_table(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # The outcome by split is left to sample_accounting.
    rows = source.without_rare_levels(rows[rows["role"] != "outcome"], "variable")
    keys = "grouped_by role variable unit level stay_group summary"
    shared = Columns(keys, "n_observed n_missing", medians="median", quartiles="q1 q3")(rows, source)
    wholes = rows.groupby(["grouped_by", "variable"])[["n_observed", "n_missing"]].transform("max")
    shared = hide_revealing_zeros(shared, wholes, source)
    limit = np.where(rows["stay_group"] == "event", source.min_events, source.min_stays)
    shared["n_level"] = shared_part(rows["n_level"], rows["n_observed"], rows["n_level"] >= limit)
    shared["share"] = shared["n_level"] / shared["n_observed"]
    # The mean of a yes-or-no number would reveal a count, so only normal-looking variables get a mean.
    is_normal = (rows["summary"] == "mean_sd") & shared["median"].notna()
    decimals = rows["variable"].map(source.variables["decimals"]).astype(float) + 1
    return shared.assign(
        **{name: np.where(is_normal, three_digits(rows[name], decimals), np.nan) for name in ("mean", "sd")}
    )


def baseline_tests(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Table 1's tests.

    A category's test would reveal its exact counts, so it is computed again from the rounded ones.
    """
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
            # Scaled down to the number of patients, since the published test uses one stay of each.
            test = chi2_contingency(counts * round(known["n_patients"] / known["n_stays"], 1))
            difference = category_difference(*(counts / counts.sum(axis=1, keepdims=True)))
            shared.loc[at, ["p_value", "standardised_difference"]] = [*p_values([test.pvalue]), round(difference, 2)]
            shared.loc[at, ["test", "note"]] = ["chi_square", "on the rounded counts of the levels that are shown"]
    return shared


def sample_sizes(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Riley's criteria would reveal the exact event rate, so they are computed again from the rounded counts."""
    shared = Columns("scorer note", "n_stays n_events", {"n_parameters": 1})(rows, source)
    events, others = (
        rows["n_events"] * source.mean_weights[1],
        (rows["n_stays"] - rows["n_events"]) * source.mean_weights[0],
    )
    rates = source.weighted_rate(rows["n_events"], events / (events + others))
    is_sized = (
        rates.notna() & rows["required_stays"].notna() & shared["n_events"].notna() & (shared["n_parameters"] > 0)
    )
    for at, event_rate in zip(rows.index[is_sized], rates[is_sized], strict=True):
        r2 = ASSUMED_NAGELKERKE_R2 * max_cox_snell_r2(event_rate)
        size = riley_size(r2, shared["n_parameters"][at], event_rate)
        shared.loc[[at], [*size._fields, "required_stays", "assumed_cox_snell_r2"]] = [*size, max(size), r2]
    return shared.assign(
        events_per_parameter=shared["n_events"] / shared["n_parameters"].replace(0, np.nan),
        is_sufficient=rows["is_sufficient"],
    )
