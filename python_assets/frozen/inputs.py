"""What a cohort lacks of its frozen model's inputs, or has in another form."""

import json
from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.frozen.model import FrozenModel
from sepsimart.python_assets.scoring.cohort import Cohort
from sepsimart.python_assets.study.schema import Study

MAX_LEVELS_SHOWN = 8


def imputed_variables(imputers: list[str]) -> dict[str, list[str]]:
    """Each variable that the learners read, with the levels that they know. All imputers have the same."""
    return {entry["name"]: entry["levels"] for data in imputers[:1] for entry in json.loads(data)["variables"]}


def input_table(study: Study, model: FrozenModel, cohort: Cohort) -> pd.DataFrame:
    rows = [*_markers(study, model, cohort), *(_covariates(model, cohort) if study.runs("models") else ())]
    return pd.DataFrame(rows, columns=["name", "role", "is_mapped", "n_observed", "note"])


def _markers(study: Study, model: FrozenModel, cohort: Cohort) -> Iterator[tuple[str, str, bool, int, str | None]]:
    for name in cohort.markers.columns:
        n_observed, is_mapped = int(cohort.markers[name].count()), name in study.markers
        note = _absence(is_mapped, n_observed) or "; ".join(_other_readings(study, model, name))
        yield name, "marker", is_mapped, n_observed, note or None
    for name in sorted(study.markers.keys() - model.markers.keys()):
        if study.markers[name].panel:
            yield name, "marker", True, 0, "not in the model's panel, so not used"


def _other_readings(study: Study, model: FrozenModel, name: str) -> Iterator[str]:
    mapping, trained_take = study.markers[name], model.markers[name].take
    if study.measurements and model.window_hours and trained_take and not mapping.column:
        if (take := mapping.take or study.measurements.take) != trained_take:
            yield f"the {take} reading, where training took the {trained_take}"
        if (window := study.measurements.window_hours) != model.window_hours:
            yield "from hours {:g} to {:g}, where training took {:g} to {:g}".format(*window, *model.window_hours)


def _covariates(model: FrozenModel, cohort: Cohort) -> Iterator[tuple[str, str, bool, int, str | None]]:
    levels = imputed_variables([row.parameters for row in model.tables.model_imputers])
    for name, values in cohort.covariates.reindex(columns=sorted(model.covariates)).items():
        known, is_mapped = levels[str(name)], name in cohort.covariates
        n_usable = int(values.isin(known).sum() if known else values.count())
        note = _absence(is_mapped, values.count())
        if n_usable < values.count():
            shown = ", ".join(map(repr, known[:MAX_LEVELS_SHOWN])) + ", ..." * (len(known) > MAX_LEVELS_SHOWN)
            note = f"imputed where its level is none of the model's ({shown})"
        yield str(name), "covariate", is_mapped, n_usable, note


def _absence(is_mapped: bool, n_observed: int) -> str | None:
    return None if n_observed else "no stay has it" if is_mapped else "not mapped"
