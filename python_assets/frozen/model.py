"""What a model file holds."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from sepsimart.python_assets.frozen.rows import Strict, Tables
from sepsimart.python_assets.study.catalogue import Direction, Marker
from sepsimart.python_assets.study.cohort import Take

if TYPE_CHECKING:
    import pandas as pd

Bounds = tuple[float, float]
INDEX_SCORERS = ("bei", "bei_equal")
SHAPED_SCORER = "bei_shaped"


class Origin(Strict):
    """The row of `frozen_model`."""

    model_id: str
    study: str
    release_id: str
    sepsimart_version: str
    outcome_name: str
    horizon_days: float | None
    n_stays: NonNegativeInt
    n_events: NonNegativeInt


class PanelMarker(Strict):
    label: str
    unit: str
    direction: Direction
    range: Bounds | None
    normal: Bounds | None
    take: Take | None
    """None where training had one value per stay."""

    @model_validator(mode="after")
    def _has_its_normal_range(self) -> Self:
        if (self.direction == "two_sided") != bool(self.normal):
            raise ValueError("`normal` goes with `two_sided`")
        return self


class Covariate(Strict):
    type: Literal["number", "category"]
    range: Bounds | None


class FrozenModel(Strict):
    origin: Origin
    window_hours: Bounds | None
    """None where training had no measurements."""
    markers: dict[str, PanelMarker] = Field(min_length=1)
    covariates: dict[str, Covariate]
    """Those that the learners or their imputer read."""
    comparators: dict[str, Literal["high_is_bad", "low_is_bad"]]
    tables: Tables

    @property
    def analyses(self) -> set[str]:
        fitted = {"index": self.tables.marker_weights, "models": self.tables.model_parameters}
        return {analysis for analysis, rows in fitted.items() if rows}

    def marker(self, name: str) -> Marker:
        entry = self.markers[name]
        return Marker(name, entry.label, entry.unit, entry.direction, entry.range, entry.normal)

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        columns = Tables.columns(name)
        frame = pd.DataFrame([row.model_dump() for row in getattr(self.tables, name)], columns=list(columns))
        return frame.astype({column: float for column, kind in columns.items() if kind == float | None})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        tables, panel = self.tables, sorted(self.markers)
        described = {row.name for row in tables.training_distributions if row.kind == "marker"}
        rules = {
            "it has no scorer": self.analyses,
            "a marker has no training distribution": described == set(panel),
            "a learner has no imputer": {row.imputation for row in tables.model_parameters}
            <= {row.imputation for row in tables.model_imputers},
        }
        if "index" in self.analyses:
            rules |= {
                "the weights are not the panel's": sorted(row.marker for row in tables.marker_weights) == panel,
                "a curve is for no marker of the panel": {row.marker for row in tables.shaped_curves} <= set(panel),
                "the index lacks its tiers or baseline": (len(tables.energy_tiers), len(tables.shaped_model)) == (3, 1),
                "an index has no threshold": {*INDEX_SCORERS, SHAPED_SCORER} <= {row.scorer for row in tables.scorers},
            }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError("; ".join(broken))
        return self
