"""What runs in place of each fit where the study names a frozen model. The same SQL then scores every stay."""

from typing import cast

import pandas as pd

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, Parts, Tables, stand_in, step
from sepsimart.orchestration.definitions.steps import comparators, index, models, shaped
from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.comparators import fixed_scorers
from sepsimart.python_assets.scorers.frozen.inputs import input_table
from sepsimart.python_assets.scorers.frozen.model import INDEX_SCORERS, SHAPED_SCORER, FrozenModel
from sepsimart.python_assets.scorers.frozen.recalibration import propose
from sepsimart.python_assets.scorers.frozen.scoring import decision_of, external_predictions, scorer_rows
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, EqualIndex, index_readout, restore_index
from sepsimart.python_assets.scorers.scorer import final_scores, stack
from sepsimart.python_assets.scorers.shaped.model import ShapedIndex, ShapedModel
from sepsimart.python_assets.stats.decision import Decision


@stand_in(index.fit_entropy_index, "Loading the index")
def load_entropy_index(build: Build, model: FrozenModel) -> Tables:
    cohort, tables = _external(build), _tables(model, "marker_weights", "energy_tiers")
    fit = restore_index(cohort.panel, *tables.values())
    return tables | {
        "index_validation": index_readout(fit, cohort.take(cohort.members("index"))).assign(validation="external"),
        "index_scorers": scorer_rows(model, INDEX_SCORERS),
        "index_predictions": stack(
            external_predictions(scorer, own, model, cohort)
            for scorer, own in ((EntropyIndex(), fit), (EqualIndex(), fit.with_equal_weights()))
        ),
    }


@stand_in(shaped.fit_shaped_index, "Loading the shaped index")
def load_shaped_index(build: Build, model: FrozenModel) -> Tables:
    tables = _tables(model, "shaped_model", "shaped_curves", "shaped_markers")
    fit = ShapedModel.from_tables(tables["shaped_model"], tables["shaped_curves"])
    return tables | {
        "shaped_scorers": scorer_rows(model, [SHAPED_SCORER]),
        "shaped_predictions": external_predictions(ShapedIndex(), fit, model, _external(build)),
    }


@stand_in(comparators.validate_comparators, "Scoring the markers and comparators")
def score_comparators(build: Build, model: FrozenModel) -> Parts:
    cohort, external, (in_sample, _) = build.cohort, _external(build), _sides(build)
    for scorer in fixed_scorers(build.study, cohort):
        decision = decision_of(model, scorer.name)
        yield "comparator_scorers", scorer.describe(None, decision)
        yield "comparator_predictions", external_predictions(scorer, None, model, external)
        if scorer.kind == "comparator":
            yield "comparator_scores", final_scores(scorer, None, decision, cohort, in_sample)
            yield "comparator_explanations", scorer.explanations(cohort)


@stand_in(models.fit_admission_models, "Loading the models")
def load_admission_models(build: Build, model: FrozenModel) -> Tables:
    return _tables(model, "model_parameters", "model_imputers")


@stand_in(models.score_admission_models, "Scoring with the models")
def score_with_loaded_models(build: Build, model: FrozenModel) -> Tables:
    in_sample, is_external = _sides(build)
    return models.scored_tables(build, in_sample=in_sample, judged=is_external, validation="external")


@step(
    "Setting the cohort against the model",
    reads=(*COHORT, "predictions", "scorers"),
    writes=("frozen_inputs", "recalibration"),
    only="frozen",
)
def describe_frozen_run(build: Build) -> Tables:
    study, model = build.study, cast(FrozenModel, build.study.frozen)
    maps = build.read("scorers").set_index("scorer")[["intercept", "slope", "threshold"]]
    proposals = (
        {"scorer": scorer} | row
        for scorer, _, sample in build.headline_samples()
        for row in propose(sample, Decision(*maps.loc[scorer]), study.gates.min_events)
    )
    return {
        "frozen_inputs": input_table(study, model, build.cohort),
        "recalibration": pd.DataFrame(proposals),
    }


def _sides(build: Build) -> tuple[Flags, Flags]:
    """The stays that the model was fitted on, and those that it is judged on. Some are neither."""
    rows = build.query(
        """
        select coalesce(in_sample, false) as in_sample, coalesce(is_external, true) as is_external
        from int_stays left join recognised_stays using (stay_id) order by position
        """
    )
    return rows["in_sample"].to_numpy(), rows["is_external"].to_numpy()


def _external(build: Build) -> Cohort:
    return build.cohort.take(_sides(build)[1])


def _tables(model: FrozenModel, *names: str) -> dict[str, pd.DataFrame]:
    return {name: model.table(name) for name in names}
