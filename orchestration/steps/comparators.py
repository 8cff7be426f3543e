"""Validates what the fitted scorers are compared with."""

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.step import DESIGN, Tables, step
from sepsimart.python_assets.scoring.comparators import fixed_scorers
from sepsimart.python_assets.scoring.scorer import final_scores, stack, validate


@step(
    "Scoring the markers and comparators",
    reads=DESIGN,
    writes=("comparator_scorers", "comparator_predictions", "comparator_scores", "comparator_explanations"),
)
def validate_comparators(build: Build) -> Tables:
    cohort, design = build.cohort, build.design
    validated = [(scorer, validate(scorer, cohort, design)) for scorer in fixed_scorers(build.study)]
    # A single marker's score is its row of marker_values, so it is not repeated in scores and explanations.
    comparators = [(scorer, result) for scorer, result in validated if scorer.kind == "comparator"]
    return {
        "comparator_scorers": stack(result.description for _, result in validated),
        "comparator_predictions": stack(result.predictions for _, result in validated),
        "comparator_scores": stack(
            final_scores(scorer, None, result.decision, cohort, design.training) for scorer, result in comparators
        ),
        "comparator_explanations": stack(scorer.explanations(cohort) for scorer, _ in comparators),
    }
