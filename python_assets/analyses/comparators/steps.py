"""Validates the single markers and the comparators."""

from collections.abc import Iterator

from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Parts, Step
from sepsimart.python_assets.analyses.frozen.sides import in_sample, is_external
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.comparators import fixed_scorers
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.scorers.frozen.scoring import decision_of, external_predictions
from sepsimart.python_assets.scorers.scorer import final_scores, validate
from sepsimart.python_assets.study.schema import Study


def steps(study: Study) -> Iterator[Step]:
    yield Step(
        score_comparators if study.frozen else validate_comparators,
        "Scoring the markers and comparators",
        ["comparator_scorers", "comparator_predictions", "comparator_scores", "comparator_explanations"],
    )


def validate_comparators(study: Study, cohort: Cohort, design: Design) -> Parts:
    for scorer in fixed_scorers(study, cohort):
        validated = validate(scorer, cohort, design)
        yield "comparator_scorers", validated.description
        yield "comparator_predictions", validated.predictions
        # A single marker's score is its row of marker_values, so it is not repeated in scores and explanations.
        if scorer.kind == "comparator":
            yield "comparator_scores", final_scores(scorer, None, validated.decision, cohort, design.training)
            yield "comparator_explanations", scorer.explanations(cohort)


def score_comparators(study: Study, cohort: Cohort, recognised_stays: DuckDBPyRelation) -> Parts:
    model, fitted_on = frozen_model(study), in_sample(cohort, recognised_stays)
    external = cohort.take(is_external(cohort, recognised_stays))
    for scorer in fixed_scorers(study, cohort):
        decision = decision_of(model, scorer.name)
        yield "comparator_scorers", scorer.describe(None, decision)
        yield "comparator_predictions", external_predictions(scorer, None, model, external)
        if scorer.kind == "comparator":
            yield "comparator_scores", final_scores(scorer, None, decision, cohort, fitted_on)
            yield "comparator_explanations", scorer.explanations(cohort)
