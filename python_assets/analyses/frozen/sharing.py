"""The shareable form of the tables about a frozen model."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.evaluation.sharing.performance import event_rates
from sepsimart.python_assets.suppression.columns import (
    WITH_EVENTS,
    Columns,
    Rule,
)
from sepsimart.python_assets.suppression.source import Source


def frozen_inputs(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # Drops the list of a category's levels, which a note can have in brackets.
    notes = [note and note.partition(" (")[0] for note in rows["note"].replace(np.nan, None)]
    return Columns("name role is_mapped", "n_observed")(rows, source).assign(note=notes)


def recalibration(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rule = Columns("scorer method note", "n_stays n_events", areas="brier_before brier_after")
    shared = rule(rows, source)
    for scorer, own in rows.groupby("scorer"):
        stays = source.with_outcomes("predictions", "probability", scorer=scorer, validation="external", repetition=1)
        for name, (estimate, *_) in event_rates(stays).items():
            shared.loc[own.index, name] = estimate
    return shared.assign(is_recommended=rows["is_recommended"].where(shared["brier_before"].notna()))


RULES: dict[str, Rule] = {
    "frozen_model": Columns(
        "model_id study release_id sepsimart_version outcome_name horizon_days training_record", WITH_EVENTS
    ),
    "frozen_inputs": frozen_inputs,
    "recalibration": recalibration,
}
