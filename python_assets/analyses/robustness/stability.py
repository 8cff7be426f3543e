"""What a variant changes for each stay, against the index itself. Both are scored out of sample."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.index.taxonomy import tipping_taxonomy
from sepsimart.python_assets.inputs.cohort import Cohort

_CLASSES = ["tipping_marker", "energy_tier", "taxonomy_tier"]


def classify(index_rows: pd.DataFrame, cohort: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Adds `taxonomy_tier` to rows like those of `index_validation`, and returns the taxonomy behind it too."""
    stays, tipping = cohort.take(index_rows.index.to_numpy()), index_rows["tipping_marker"]
    taxonomy = tipping_taxonomy(
        list(tipping), stays.outcome, stays.patients, stays.weights, list(cohort.markers.columns)
    )
    tiers = taxonomy["tier"].set_axis(pd.Index(taxonomy["marker"].fillna("")))
    return index_rows.assign(taxonomy_tier=tipping.fillna("").map(tiers)), taxonomy


def changes(variant: pd.DataFrame, primary: pd.DataFrame) -> pd.DataFrame:
    """For each stay, whether the variant changes its tipping marker and its tiers. Gaining or losing one counts."""
    before, after = primary.loc[variant.index, _CLASSES].fillna(""), variant[_CLASSES].fillna("")
    was_kill = before["taxonomy_tier"] == "KILL"
    return (
        (before != after)
        .add_suffix("_changed")
        .assign(kill=was_kill, kill_lost=was_kill & (after["taxonomy_tier"] != "KILL"))
    )


def count_changes(changed: pd.DataFrame) -> pd.DataFrame:
    """One row of counts, with the share that each is."""
    counts = changed.sum().to_frame().T
    shares = counts.filter(like="_changed") / len(changed)
    shares["kill_lost"] = counts["kill_lost"] / counts["kill"].replace(0, np.nan)
    return counts.add_prefix("n_").join(shares.add_prefix("share_")).assign(n_stays=len(changed))
