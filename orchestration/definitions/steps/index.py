"""Fits and validates the Biological Energy Index. dbt then scores every stay from these parameters."""

import pandas as pd

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import DESIGN, Tables, step
from sepsimart.python_assets.scorers.index.model import TIERS
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, EqualIndex, out_of_sample_index
from sepsimart.python_assets.scorers.scorer import stack, validate


@step(
    "Fitting the index",
    reads=DESIGN,
    writes=("marker_weights", "energy_tiers", "index_validation", "index_scorers", "index_predictions"),
    analysis="index",
)
def fit_entropy_index(build: Build) -> Tables:
    cohort, design, settings = build.cohort, build.design, build.study.index
    entropy = validate(EntropyIndex(settings=settings), cohort, design)
    equal = validate(EqualIndex(settings=settings), cohort, design)
    cuts = entropy.fit.tier_cuts
    return {
        "marker_weights": entropy.fit.parameters,
        "energy_tiers": pd.DataFrame({"energy_tier": TIERS, "bei_above": [None, *cuts], "bei_up_to": [*cuts, None]}),
        "index_validation": out_of_sample_index(entropy, cohort, design, "index"),
        "index_scorers": stack([entropy.description, equal.description]),
        "index_predictions": stack([entropy.predictions, equal.predictions]),
    }
