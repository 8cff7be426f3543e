"""The input gate's check that each category is spelled as the frozen model knows it."""

import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.frozen.sides import is_new
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.scorers.frozen.inputs import listed_levels
from sepsimart.python_assets.study.settings import Gates


def _unknown_shares(database: WorkingDatabase) -> pd.DataFrame:
    study, rows = database.study, []
    model, gates, default = study.frozen, study.gates, Gates()
    assert model
    levels, covariates = model.levels, database.cohort.covariates
    new = is_new(database.cohort, database.relation("recognised_stays"))
    for name in sorted(name for name in study.covariates if levels.get(name)):
        share = gates.markers.get(name, gates).max_unusable_share
        is_changed = (share, gates.min_unusable_count) != (default.max_unusable_share, default.min_unusable_count)
        measured = []
        # New stays are also measured alone, since the training stays would hide a change in their spelling.
        for values in (covariates[name].dropna(), covariates[name][new].dropna()):
            if len(values):
                # The limit of `values_are_usable`, plus the share of rare levels in training.
                limit = model.covariates[name].rare_share + max(share, (gates.min_unusable_count - 1) / len(values))
                measured.append((float((~values.isin(levels[name])).mean()), min(limit, 1)))
        if measured:
            observed, limit = max(measured, key=lambda pair: pair[0] - pair[1])
            rows.append({"subject": name, "observed": observed, "at_most": limit, "limit_changed": is_changed})
    return pd.DataFrame(rows)


def _explain(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    study = database.study
    assert study.frozen
    levels = study.frozen.levels
    return "\n".join(
        f"{study.file.name}: {share:.0%} of the values of {name} are unusable, since they are none of the model's "
        f"levels ({listed_levels(levels[name])}). Say how the file spells each under `covariates.{name}.levels`, as "
        f"in {{{levels[name][0]}: [SPELLING]}}. List those that the model lacks under `covariates.{name}.missing`."
        for name, share in failed[["subject", "observed"]].to_numpy()
    )


LEVELS_MATCH_TRAINING = Check(
    "levels_match_training",
    "The share of a category's values whose level the frozen model does not know",
    _unknown_shares,
    _explain,
    Between("share of values with an unknown level"),
    applies=lambda study: bool(study.frozen) and study.reads_covariates,
)
