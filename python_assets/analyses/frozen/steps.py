"""Compares the cohort with the frozen model's inputs, and proposes a recalibration."""

from collections.abc import Iterator

import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Step, Tables
from sepsimart.python_assets.analyses.long_tables import headline_samples
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.frozen.inputs import input_table
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.scorers.frozen.recalibration import propose
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    yield Step(describe_frozen_run, "Comparing the cohort with the model", ["frozen_inputs", "recalibration"])


def describe_frozen_run(study: Study, cohort: Cohort, predictions: DuckDBPyRelation, scorers: pd.DataFrame) -> Tables:
    maps = scorers.set_index("scorer")[["intercept", "slope", "threshold"]]
    proposals = (
        {"scorer": scorer} | row
        for scorer, _, sample in headline_samples(cohort, predictions, scorers)
        for row in propose(sample, Decision(*maps.loc[scorer]), study.gates.min_events)
    )
    return {"frozen_inputs": input_table(study, frozen_model(study), cohort), "recalibration": pd.DataFrame(proposals)}
