"""Validates scorers in memory, without a study file."""

from collections import defaultdict

from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.scorers.shaped.scorer import ShapedIndex
from sepsimart.python_assets.scorers.validation import validate, with_folds
from sepsimart.python_assets.study.schema import Study
from tests.support.studies import OUTCOME


def own_tables(scorers, cohort, design):
    """The scorers' own tables, with their descriptions and predictions."""
    parts = defaultdict(list)
    for scorer in scorers:
        validated = validate(scorer, cohort, design)
        general = {"scorer_descriptions": validated.final.description, "scorer_predictions": validated.predictions}
        for name, rows in (*general.items(), *scorer.own_tables(validated, cohort).items()):
            parts[name].append(rows)
    return {name: stack(frames) for name, frames in parts.items()}


def validate_shaped(cohort, design):
    study = Study(name="test", stays={"path": "stays.csv"}, outcome=OUTCOME, markers={"gcs": {"column": "gcs"}})
    [scorer] = ShapedIndex.for_study(study, with_folds(cohort, design), print)
    return validate(scorer, cohort, design)
