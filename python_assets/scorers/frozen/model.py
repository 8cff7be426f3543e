"""What a model file holds: a list of scorers' states, which each scorer writes and reads itself."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import JsonValue, NonNegativeInt, PositiveInt, ValidationError, model_validator

from sepsimart.python_assets.scorers.registry import scorer_class
from sepsimart.python_assets.study.frozen import Count, Strict, TrainingStudy
from sepsimart.python_assets.study.schema import Study

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


class Description(Strict):
    """A row of `scorers`, with the map to a probability and the alert threshold."""

    label: str
    kind: str
    analysis_set: str
    twin_of: str | None
    n_parameters: float | None
    intercept: float | None
    slope: float | None
    threshold: float | None


class Entry(Strict):
    scorer: str
    description: Description
    recipe: str
    """The key of its class in the registry."""
    state: JsonValue


class TrainingDistribution(Strict):
    kind: Literal["marker", "covariate", "score"]
    name: str
    n_observed: Count
    n_missing: Count
    n_patients: Count
    median: float | None


class TrainingBin(Strict):
    kind: Literal["marker", "covariate", "score"]
    name: str
    bin: PositiveInt
    value_up_to: float | None
    level: str | None
    n_stays: NonNegativeInt


class FrozenModel(TrainingStudy):
    scorers: list[Entry]
    training_distributions: list[TrainingDistribution]
    training_bins: list[TrainingBin]

    @property
    def analyses(self) -> set[str]:
        recipes = {entry.recipe for entry in self.scorers}
        analyses = {"entropy_index": "index", "learner": "models", "course": "course"}
        return {analyses[recipe] for recipe in recipes & analyses.keys()}

    @property
    def levels(self) -> dict[str, list[str]]:
        learners = [self.data(entry) for entry in self.scorers if entry.recipe == "learner"]
        return known_levels(learners, self.covariates, map(dict, self.training_bins))

    def entry(self, scorer: str, recipe: str) -> Entry | None:
        return next((entry for entry in self.scorers if (entry.scorer, entry.recipe) == (scorer, recipe)), None)

    def data(self, entry: Entry) -> Any:
        """What the scorer's `from_data` takes. The index with equal weights has the scales of the index."""
        return ((entry.recipe == "equal_index" and self.entry("bei", "entropy_index")) or entry).state

    def table(self, name: str) -> "pd.DataFrame":
        """`training_distributions` or `training_bins`."""
        from sepsimart.python_assets.scorers.plain_data import frame_of

        row = TrainingBin if name == "training_bins" else TrainingDistribution
        return frame_of(map(dict, getattr(self, name)), row)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        names, recipes = [entry.scorer for entry in self.scorers], {entry.recipe for entry in self.scorers}
        described = {row.name for row in self.training_distributions if row.kind == "marker"}
        indices = {"entropy_index", "equal_index", "shaped_index"}
        rules = {
            "it has no scorer": self.analyses,
            "a scorer is listed twice": len(set(names)) == len(names),
            "a marker has no training distribution": described == set(self.markers),
            "one of the three indices is missing": indices <= recipes or "index" not in self.analyses,
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError("; ".join(broken))
        for entry in self.scorers:
            try:
                if schema := scorer_class(entry.recipe).data_schema:
                    schema.model_validate_json(json.dumps(entry.state), context=sorted(self.markers))
            except ValidationError as error:
                raise ValueError(first_problem(error, entry.scorer)) from None
        return self


def first_problem(error: ValidationError, within: str) -> str:
    problem = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, (within, *problem['loc'])))}: {problem['msg'].removeprefix('Value error, ')}"


def known_levels(learners: list[Row], covariates: Iterable[str], training_bins: Iterable[Row]) -> dict[str, list[str]]:
    """By variable, the levels that the model knows; none for a number. `learners` are the learners' data.

    For a covariate that only `course` or a user's scorer reads, they are training's common levels.
    """
    common = [(row["name"], row["level"]) for row in training_bins if row["kind"] == "covariate" and row["level"]]
    levels = {name: [level for owner, level in common if owner == name] for name in covariates}
    return levels | {each["name"]: each["levels"] for data in learners[:1] for each in data["imputer"]["variables"]}


def frozen_model(study: Study) -> FrozenModel:
    """The whole model, with its scorers, of a study that has one."""
    assert isinstance(study.frozen, FrozenModel)
    return study.frozen
