"""Validates what the fitted scorers are compared with."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import DESIGN, Parts, step
from sepsimart.python_assets.scorers.comparators import fixed_scorers
from sepsimart.python_assets.scorers.scorer import final_scores, validate


@step(
    "Scoring the markers and comparators",
    reads=DESIGN,
    writes=("comparator_scorers", "comparator_predictions", "comparator_scores", "comparator_explanations"),
)
def validate_comparators(build: Build) -> Parts:
    cohort, design = build.cohort, build.design
    for scorer in fixed_scorers(build.study, cohort):
        validated = validate(scorer, cohort, design)
        yield "comparator_scorers", validated.description
        yield "comparator_predictions", validated.predictions
        # A single marker's score is its row of marker_values, so it is not repeated in scores and explanations.
        if scorer.kind == "comparator":
            yield "comparator_scores", final_scores(scorer, None, validated.decision, cohort, design.training)
            yield "comparator_explanations", scorer.explanations(cohort)
