"""Finds a frozen model's training stays in the cohort, before anything is weighted or evaluated."""

import pandas as pd

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.fingerprints import WORKING_STAYS, fingerprints
from sepsimart.orchestration.releases.training_records import find_record
from sepsimart.python_assets.analyses.analysis import Tables
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.scorers.frozen.recognition import recognise


def recognise_training_stays(draft: Draft) -> Tables:
    model = frozen_model(draft.study)
    record, found_in = find_record(draft, model.origin)
    tables = {"frozen_model": pd.DataFrame([model.origin.model_dump() | {"training_record": found_in}])}
    if record:
        cohort = fingerprints(draft.database.connection, WORKING_STAYS, has_ids=bool(draft.study.stays.id))
        is_same_study = draft.study.name == model.origin.study
        tables["recognised_stays"] = recognise(record.stays, cohort, is_same_study=is_same_study)
    return tables
