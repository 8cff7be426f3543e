"""Finds a frozen model's training stays in the cohort, before anything is weighted or judged."""

import pandas as pd

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import Tables, stand_in, step
from sepsimart.orchestration.releases.fingerprints import WORKING_STAYS, fingerprints
from sepsimart.orchestration.releases.training_records import find_record
from sepsimart.python_assets.scorers.frozen.model import FrozenModel
from sepsimart.python_assets.scorers.frozen.recognition import recognise


@step("Looking for training stays", reads=("raw_sources",), writes=("frozen_model", "recognised_stays"), only="frozen")
def recognise_stays(build: Build) -> Tables:
    """A study that fits has none to look for. As this reads nothing of dbt's, such a study is spared a dbt stage."""
    return {}


@stand_in(
    recognise_stays,
    recognise_stays.title,
    reads=("int_stays", "int_outcomes", "marker_values", "covariate_values", "comparator_values"),
)
def recognise_training_stays(build: Build, model: FrozenModel) -> Tables:
    record, found_in = find_record(build, model.origin)
    tables = {"frozen_model": pd.DataFrame([model.origin.model_dump() | {"training_record": found_in}])}
    if record:
        cohort = fingerprints(build.connection, WORKING_STAYS, has_ids=bool(build.study.stays.id))
        is_same_study = build.study.name == model.origin.study
        tables["recognised_stays"] = recognise(record.stays, cohort, is_same_study=is_same_study)
    return tables
