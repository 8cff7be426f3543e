"""What a variant changes for each stay, against the index itself. Both are read out of sample."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.index.taxonomy import tipping_taxonomy
from sepsimart.python_assets.inputs.cohort import Cohort

_READINGS = ["tipping_marker", "energy_tier", "taxonomy_tier"]


def classify(readout: pd.DataFrame, cohort: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Adds `taxonomy_tier` to a readout, which is indexed like the cohort. Also gives the taxonomy behind it."""
    stays, tipping = cohort.take(readout.index.to_numpy()), readout["tipping_marker"]
    taxonomy = tipping_taxonomy(
        list(tipping), stays.outcome, stays.patients, stays.weights, list(cohort.markers.columns)
    )
    tiers = taxonomy["tier"].set_axis(pd.Index(taxonomy["marker"].fillna("")))
    return readout.assign(taxonomy_tier=tipping.fillna("").map(tiers)), taxonomy


def changes(variant: pd.DataFrame, primary: pd.DataFrame) -> pd.DataFrame:
    """For each stay of the classified variant, whether each reading differs. Having none is a reading too."""
    before, after = primary.loc[variant.index, _READINGS].fillna(""), variant[_READINGS].fillna("")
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
