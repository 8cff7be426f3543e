"""What a model file holds."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import model_validator

from sepsimart.python_assets.scorers.frozen.rows import TrainingBin, TrainingDistribution
from sepsimart.python_assets.scorers.frozen.states import COLUMNS, LearnerEntry, Row, ScorerEntry
from sepsimart.python_assets.study.frozen import TrainingStudy
from sepsimart.python_assets.study.schema import Study

if TYPE_CHECKING:
    import pandas as pd

INDEX_SCORERS = ("bei", "bei_equal")
SHAPED_SCORER = "bei_shaped"


class FrozenModel(TrainingStudy):
    scorers: list[ScorerEntry]
    training_distributions: list[TrainingDistribution]
    training_bins: list[TrainingBin]

    @property
    def analyses(self) -> set[str]:
        recipes = {entry.recipe for entry in self.scorers}
        return {name for name, recipe in (("index", "entropy_index"), ("models", "learner")) if recipe in recipes}

    @property
    def levels(self) -> dict[str, list[str]]:
        """By variable that the learners read, the levels that they know; none for a number."""
        imputers = [entry.state.imputer for entry in self.scorers if isinstance(entry, LearnerEntry)]
        return known_levels(imputers[0]) if imputers else {}

    def rows(self, table: str) -> list[Row]:
        """Of one of the published tables that the model was made from."""
        if table in ("training_distributions", "training_bins"):
            return [row.model_dump() for row in getattr(self, table)]
        if table == "scorers":
            return [{"scorer": entry.scorer} | entry.description.model_dump() for entry in self.scorers]
        rows = [row for entry in self.scorers for name, row in entry.rows() if name == table]
        # Learners of one imputation each carry its imputer.
        return list({row["imputation"]: row for row in rows}.values()) if table == "model_imputers" else rows

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.rows(name), columns=COLUMNS[name])
        return frame.astype({column: float for column in frame if frame[column].isna().all()})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        panel, names = sorted(self.markers), [entry.scorer for entry in self.scorers]
        described = {row.name for row in self.training_distributions if row.kind == "marker"}
        rules = {
            "it has no scorer": self.analyses,
            "a scorer is listed twice": len(set(names)) == len(names),
            "a marker has no training distribution": described == set(panel),
        }
        if "index" in self.analyses:
            weighted, curved = ([row["marker"] for row in self.rows(t)] for t in ("marker_weights", "shaped_curves"))
            rules |= {
                "the weights are not the panel's": sorted(weighted) == panel,
                "a curve is for no marker of the panel": set(curved) <= set(panel),
                "one of the three indices is missing": {*INDEX_SCORERS, SHAPED_SCORER} <= set(names),
            }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError("; ".join(broken))
        return self


def known_levels(imputer: dict[str, Any]) -> dict[str, list[str]]:
    return {variable["name"]: variable["levels"] for variable in imputer["variables"]}


def frozen_model(study: Study) -> FrozenModel:
    """The whole model, with its scorers, of a study that has one."""
    assert isinstance(study.frozen, FrozenModel)
    return study.frozen
