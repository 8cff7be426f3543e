"""Each scorer's fitted state as plain data, and the published tables that it comes from and goes back to.

A model file lists these. A new kind of scorer is a new recipe here, and needs no new format.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from sepsimart.python_assets.scorers.frozen.rows import (
    Description,
    EnergyTier,
    LearnerFit,
    MarkerWeight,
    ShapedBaseline,
    ShapedKnot,
    ShapedMarker,
    Strict,
    TrainingBin,
    TrainingDistribution,
)

Row = dict[str, Any]
_LEARNER_DESCRIPTION = ("label", "kind", "twin_of", "threshold")
COLUMNS = {
    "scorers": ["scorer", *Description.model_fields],
    "marker_weights": [*MarkerWeight.model_fields],
    "energy_tiers": [*EnergyTier.model_fields],
    "shaped_model": [*ShapedBaseline.model_fields],
    "shaped_curves": [*ShapedKnot.model_fields],
    "shaped_markers": [*ShapedMarker.model_fields],
    "model_parameters": ["scorer", *_LEARNER_DESCRIPTION, *LearnerFit.model_fields],
    "model_imputers": ["imputation", "parameters"],
    "training_distributions": [*TrainingDistribution.model_fields],
    "training_bins": [*TrainingBin.model_fields],
}
"""Of each published table that a model file holds."""


class IndexState(Strict):
    marker_weights: list[MarkerWeight]
    energy_tiers: list[EnergyTier] = Field(min_length=3, max_length=3)


class EqualIndexState(Strict):
    scales_of: Literal["bei"]


class ShapedState(ShapedBaseline):
    shaped_curves: list[ShapedKnot]
    shaped_markers: list[ShapedMarker]


class LearnerState(LearnerFit):
    imputer: dict[str, JsonValue]


class Entry(Strict):
    scorer: str
    description: Description
    """Its row of `scorers`, with its map to a probability and its alert threshold."""

    def rows(self) -> Iterator[tuple[str, Row]]:
        """Its rows of the other published tables."""
        yield from ()


class FixedEntry(Entry):
    """A marker, comparator or bedside rule, which learns nothing beyond its description."""

    recipe: Literal["fixed"]
    state: Strict


class IndexEntry(Entry):
    recipe: Literal["entropy_index"]
    state: IndexState

    def rows(self) -> Iterator[tuple[str, Row]]:
        return ((table, row) for table, rows in self.state.model_dump().items() for row in rows)


class EqualIndexEntry(Entry):
    recipe: Literal["equal_index"]
    state: EqualIndexState


class ShapedEntry(Entry):
    recipe: Literal["shaped_index"]
    state: ShapedState

    def rows(self) -> Iterator[tuple[str, Row]]:
        state = self.state.model_dump()
        yield from ((table, row) for table in ("shaped_curves", "shaped_markers") for row in state.pop(table))
        yield "shaped_model", state


class LearnerEntry(Entry):
    recipe: Literal["learner"]
    state: LearnerState

    def rows(self) -> Iterator[tuple[str, Row]]:
        state = self.state.model_dump()
        yield "model_imputers", {"imputation": state["imputation"], "parameters": json.dumps(state.pop("imputer"))}
        described = {"scorer": self.scorer} | self.description.model_dump(include={*_LEARNER_DESCRIPTION})
        yield "model_parameters", described | state | {key: json.dumps(state[key]) for key in _AS_JSON}


ScorerEntry = Annotated[
    FixedEntry | IndexEntry | EqualIndexEntry | ShapedEntry | LearnerEntry, Field(discriminator="recipe")
]
_AS_JSON = ("predictors", "parameters")


def scorer_entries(tables: Mapping[str, list[Row]]) -> list[Row]:
    """The list in a model file, from the rows of the published tables."""
    learners = {row["scorer"]: row for row in tables["model_parameters"]}
    imputers = {row["imputation"]: json.loads(row["parameters"]) for row in tables["model_imputers"]}
    described = {row["scorer"]: row for row in tables["scorers"]}
    for scorer in learners.keys() - described.keys():
        # Format 1 has no row of `scorers` for a learner's twin.
        log_odds = {"analysis_set": "outcome_known", "n_parameters": None, "intercept": 0.0, "slope": 1.0}
        described[scorer] = learners[scorer] | log_odds

    def recipe_and_state(scorer: str) -> tuple[str, Row]:
        if row := learners.get(scorer):
            fit = {key: json.loads(row[key]) if key in _AS_JSON else row[key] for key in LearnerFit.model_fields}
            return "learner", fit | {"imputer": imputers[row["imputation"]]}
        if scorer == "bei":
            return "entropy_index", {table: tables[table] for table in IndexState.model_fields}
        if scorer == "bei_shaped":
            curves = {table: tables[table] for table in ("shaped_curves", "shaped_markers")}
            return "shaped_index", tables["shaped_model"][0] | curves
        return ("equal_index", {"scales_of": "bei"}) if scorer == "bei_equal" else ("fixed", {})

    entries = []
    for scorer, row in sorted(described.items()):
        recipe, state = recipe_and_state(scorer)
        description = {key: row[key] for key in Description.model_fields}
        entries.append({"scorer": scorer, "recipe": recipe, "description": description, "state": state})
    return entries
