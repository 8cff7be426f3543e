"""Every class of scorer. To add one, write its file and give it a line here."""

from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.study.schema import Study

if TYPE_CHECKING:
    from sepsimart.python_assets.inputs.cohort import Cohort
    from sepsimart.python_assets.scorers.scorer import Scorer

# Model files name a class by its key, so a key must never change. They are fitted in this order: the user's own
# come first, so that a mistake in one shows at once.
SCORERS = {
    "own": "own.scorer:OwnScorer",
    "entropy_index": "index.scorers:EntropyIndex",
    "equal_index": "index.scorers:EqualIndex",
    "shaped_index": "shaped.scorer:ShapedIndex",
    "fixed": "comparators:FixedScorer",
    "baseline": "baselines.scorer:BaselineClassifier",
    "learner": "admission:AdmissionModel",
    "course": "course.scorer:CourseScorer",
}


def scorer_class(recipe: str) -> "type[Scorer[Any]]":
    return cast("type[Scorer[Any]]", resolve_name(f"{__package__}.{SCORERS[recipe]}"))


def scorers_of(
    study: Study,
    cohort: "Cohort",
    progress: Progress = silent,
    only: "Callable[[type[Scorer[Any]]], bool]" = lambda _: True,
) -> "Iterator[Scorer[Any]]":
    """The study's scorers, of the classes that `only` accepts. The cohort must have its `folds`."""
    for recipe in SCORERS:
        for scorer in scorer_class(recipe).for_study(study, cohort, progress) if only(scorer_class(recipe)) else ():
            scorer.recipe, scorer.name = recipe, scorer.name or recipe
            if scorer.analysis_set == "outcome_known":
                scorer.analysis_set = study.analysis_set
            yield scorer
