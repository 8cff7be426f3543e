"""Applies the sharing rules. A table without a rule is not shared, nor is a column that its rule omits."""

import pandas as pd

from sepsimart.python_assets.analyses.analysis import all_analyses
from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.sharing import core_rules
from sepsimart.python_assets.suppression.columns import Rule
from sepsimart.python_assets.suppression.counts import FLAG
from sepsimart.python_assets.suppression.source import Source, Tables
from sepsimart.python_assets.warehouse.tables import published_tables

CHANGED_MEANINGS = {
    FLAG: "Whether a value of this row is hidden or pooled. Counts are rounded to 5 in every row.",
    "calibration_bins.bin": "From 1, the lowest probabilities. Neighbouring tenths are pooled where they are small.",
}


def sharing_rules() -> dict[str, Rule]:
    """By table, the rule that gives its shareable form."""
    rules = dict(core_rules.RULES)
    for analysis in all_analyses():
        own = {table.name: table for table in published_tables() if table.analysis == analysis.name}
        for name, rule in analysis.sharing_rules.items():
            if name not in own:
                raise SepsimartError(f"{analysis.name}/sharing.py: {name} is no published table of this analysis.")
            if own[name].lists_patients:
                raise SepsimartError(f"{analysis.name}/sharing.py: {name} lists stays or patients, so it is private.")
            rules[name] = rule
    return rules


def _without_zeros(shared: pd.DataFrame, table: str) -> pd.DataFrame:
    """Hides the zeros of a tiny cohort, where empty groups show which group its patients are in.

    An empty training set or a lack of outcomes reveals nothing, so those two zeros stay.
    """
    counts = shared.filter(regex="^n_")
    is_hidden = counts == 0
    if table == "sample_accounting":
        is_hidden.loc[shared["analysis_set"].isin(("training", "outcome_known")), "n_stays"] = False
    return shared.assign(**counts.mask(is_hidden))


def shareable_tables(tables: Tables) -> dict[str, pd.DataFrame]:
    """The shareable form of each table that has one. Each keeps its columns and gains `is_suppressed`."""
    source, form = Source(tables), {}
    for name, rule in sharing_rules().items():
        if not (table := tables(name)).limit(1).fetchall():
            form[name] = pd.DataFrame(columns=[*table.columns, FLAG])
            continue
        published, shared = source.read(name), rule(source.read(name), source)
        if source.n_stays < source.min_stays:
            shared = _without_zeros(shared, name)
        if FLAG not in shared:
            columns = shared.columns.intersection(published.columns)
            shared[FLAG] = (shared[columns].isna() & published.loc[shared.index, columns].notna()).any(axis=1)
        form[name] = shared.reindex(columns=[*published.columns, FLAG]).reset_index(drop=True)
    return form
