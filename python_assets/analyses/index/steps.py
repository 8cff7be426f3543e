"""Fits and validates the indices, or loads a frozen model's. dbt then scores every stay from their parameters."""

from collections.abc import Iterator

import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Step, Tables
from sepsimart.python_assets.analyses.frozen.sides import is_external
from sepsimart.python_assets.analyses.index.strata import outcome_by_quintile, outcome_by_tier
from sepsimart.python_assets.analyses.index.taxonomy import tipping_taxonomy, tipping_test
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.frozen.model import INDEX_SCORERS, SHAPED_SCORER, frozen_model
from sepsimart.python_assets.scorers.frozen.scoring import external_predictions, scorer_rows
from sepsimart.python_assets.scorers.index.model import TIERS
from sepsimart.python_assets.scorers.index.scorers import (
    EntropyIndex,
    EqualIndex,
    index_readout,
    out_of_sample_index,
    restore_index,
)
from sepsimart.python_assets.scorers.scorer import stack, validate
from sepsimart.python_assets.scorers.shaped.model import ShapedIndex, ShapedModel
from sepsimart.python_assets.scorers.shaped.validation import validate_shaped
from sepsimart.python_assets.study.schema import Study

_ENTROPY = ("marker_weights", "energy_tiers")
_SHAPED = ("shaped_model", "shaped_curves", "shaped_markers")


def steps(study: Study) -> Iterator[Step]:
    entropy = [*_ENTROPY, "index_validation", "index_scorers", "index_predictions"]
    shaped = [*_SHAPED, "shaped_scorers", "shaped_predictions"]
    if study.frozen:
        yield Step(load_entropy_index, "Loading the index", entropy)
        yield Step(load_shaped_index, "Loading the shaped index", shaped)
    else:
        yield Step(fit_entropy_index, "Fitting the index", entropy)
        yield Step(fit_shaped_index, "Fitting the shaped index", shaped)
    strata = ["outcome_by_quintile", "outcome_by_tier", "tipping_taxonomy", "tipping_test"]
    yield Step(stratify_outcomes, "Counting outcomes by stratum", strata)


def fit_entropy_index(study: Study, cohort: Cohort, design: Design) -> Tables:
    entropy = validate(EntropyIndex(settings=study.index), cohort, design)
    equal = validate(EqualIndex(settings=study.index), cohort, design)
    cuts = entropy.fit.tier_cuts
    return {
        "marker_weights": entropy.fit.parameters,
        "energy_tiers": pd.DataFrame({"energy_tier": TIERS, "bei_above": [None, *cuts], "bei_up_to": [*cuts, None]}),
        "index_validation": out_of_sample_index(entropy, cohort, design, "index"),
        "index_scorers": stack([entropy.description, equal.description]),
        "index_predictions": stack([entropy.predictions, equal.predictions]),
    }


def load_entropy_index(study: Study, cohort: Cohort, recognised_stays: DuckDBPyRelation) -> Tables:
    model, cohort = frozen_model(study), cohort.take(is_external(cohort, recognised_stays))
    tables = {name: model.table(name) for name in _ENTROPY}
    fit = restore_index(cohort.panel, *tables.values())
    return tables | {
        "index_validation": index_readout(fit, cohort.take(cohort.members("index"))).assign(validation="external"),
        "index_scorers": scorer_rows(model, INDEX_SCORERS),
        "index_predictions": stack(
            external_predictions(scorer, own, model, cohort)
            for scorer, own in ((EntropyIndex(), fit), (EqualIndex(), fit.with_equal_weights()))
        ),
    }


def fit_shaped_index(study: Study, cohort: Cohort, design: Design) -> Tables:
    shaped = validate_shaped(cohort, design, study.index)
    return {
        "shaped_model": shaped.fit.model_table(),
        "shaped_curves": shaped.fit.curves,
        "shaped_markers": shaped.fit.marker_table(cohort.markers[cohort.members("index") & design.training]),
        "shaped_scorers": shaped.description,
        "shaped_predictions": shaped.predictions,
    }


def load_shaped_index(study: Study, cohort: Cohort, recognised_stays: DuckDBPyRelation) -> Tables:
    model, cohort = frozen_model(study), cohort.take(is_external(cohort, recognised_stays))
    tables = {name: model.table(name) for name in _SHAPED}
    fit = ShapedModel.from_tables(tables["shaped_model"], tables["shaped_curves"])
    return tables | {
        "shaped_scorers": scorer_rows(model, [SHAPED_SCORER]),
        "shaped_predictions": external_predictions(ShapedIndex(), fit, model, cohort),
    }


def stratify_outcomes(study: Study, cohort: Cohort, index_validation: pd.DataFrame) -> Tables:
    """The outcome by quintile, energy tier and tipping marker of the out-of-sample index."""
    if index_validation.empty:
        return {}
    stays = cohort.take(index_validation.index.to_numpy())
    outcomes = stays.outcome, stays.patients, stays.weights
    bei, tipping = index_validation["bei"].to_numpy(dtype=float), index_validation["tipping_marker"].tolist()
    return {
        "outcome_by_quintile": outcome_by_quintile(bei, *outcomes),
        "outcome_by_tier": outcome_by_tier(index_validation["energy_tier"].tolist(), bei, *outcomes),
        "tipping_taxonomy": tipping_taxonomy(tipping, *outcomes, list(cohort.markers.columns)),
        "tipping_test": tipping_test(tipping, *outcomes, study.validation.seed),
    }
