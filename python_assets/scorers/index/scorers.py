"""The index as a scorer."""

from dataclasses import dataclass, field

import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.index.model import TIERS, IndexModel, fit_equal_index, fit_index
from sepsimart.python_assets.scorers.scorer import Kind, Scorer, Validated, stack
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.settings import IndexSettings


@dataclass(frozen=True, kw_only=True)
class EntropyIndex(Scorer[IndexModel]):
    name: str = "bei"
    label: str = "Biological Energy Index"
    kind: Kind = "index"
    settings: IndexSettings = field(default_factory=IndexSettings)

    def fit(self, training: Cohort) -> IndexModel:
        return fit_index(training.markers.to_numpy(), training.outcome, training.panel, self.settings)

    def risk_score(self, fit: IndexModel, cohort: Cohort) -> Floats:
        return 1 - fit.bei(cohort.markers.to_numpy())

    def n_parameters(self, fit: IndexModel) -> float:
        """Weights that sum to 1, and the slope of the logistic map."""
        return float((fit.column("weight") > 0).sum())


@dataclass(frozen=True, kw_only=True)
class EqualIndex(EntropyIndex):
    name: str = "bei_equal"
    label: str = "Index with equal weights"

    def fit(self, training: Cohort) -> IndexModel:
        return fit_equal_index(training.markers.to_numpy(), training.panel, self.settings.scaling)

    def n_parameters(self, fit: IndexModel) -> float:
        return 1


def out_of_sample_index(
    validated: Validated[IndexModel], cohort: Cohort, design: Design, analysis_set: str
) -> pd.DataFrame:
    """Each stay's index, tipping marker and tier under a fit that did not see it, indexed like the cohort."""
    members = cohort.members(analysis_set)
    parts = [("cv", fit, design.folds[0] == fold) for fold, fit in validated.fold_fits.items()]
    parts.append(("holdout", validated.fit, design.holdout))
    return stack(
        index_readout(fit, cohort.take(members & rows)).assign(validation=validation) for validation, fit, rows in parts
    ).sort_index()


def restore_index(panel: tuple[Marker, ...], marker_weights: pd.DataFrame, energy_tiers: pd.DataFrame) -> IndexModel:
    """The fit, from its two published tables."""
    parameters = marker_weights.set_index("marker").loc[[marker.name for marker in panel]].reset_index()
    first, second = energy_tiers.set_index("energy_tier").loc[list(TIERS[:2]), "bei_up_to"]
    return IndexModel(panel, parameters, (first, second))


def index_readout(fit: IndexModel, cohort: Cohort) -> pd.DataFrame:
    values = cohort.markers.to_numpy()
    bei = fit.bei(values)
    return pd.DataFrame(
        {
            "stay_id": cohort.stays["stay_id"],
            "bei": bei,
            "tipping_marker": fit.tipping_markers(values),
            "energy_tier": fit.tiers(bei),
        }
    )
