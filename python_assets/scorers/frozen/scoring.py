"""A scorer's probabilities and alerts as a model file has them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.frozen.model import FrozenModel
from sepsimart.python_assets.scorers.scorer import Fit, Scorer, predict
from sepsimart.python_assets.stats.decision import Decision


def scorer_rows(model: FrozenModel, names: Collection[str]) -> pd.DataFrame:
    scorers = model.table("scorers")
    return scorers[scorers["scorer"].isin(names)]


def decision_of(model: FrozenModel, scorer: str) -> Decision:
    """A comparator that training did not have only ranks the stays."""
    rows = scorer_rows(model, [scorer])[["intercept", "slope", "threshold"]].to_numpy(dtype=float)
    return Decision(*rows[0]) if len(rows) else Decision(np.nan, np.nan, np.nan)


def external_predictions(scorer: Scorer[Fit], fit: Fit, model: FrozenModel, external: Cohort) -> pd.DataFrame:
    judged = external.take(external.members(scorer.analysis_set))
    return predict(scorer, fit, decision_of(model, scorer.name), judged, "external")
