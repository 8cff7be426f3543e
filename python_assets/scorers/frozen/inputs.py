"""What a cohort lacks of its frozen model's inputs, or has in another form."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.frozen.model import FrozenModel
from sepsimart.python_assets.study.schema import Study

MAX_LEVELS_SHOWN = 8


def listed_levels(levels: list[str]) -> str:
    return ", ".join(map(repr, levels[:MAX_LEVELS_SHOWN])) + ", ..." * (len(levels) > MAX_LEVELS_SHOWN)


def input_table(study: Study, model: FrozenModel, cohort: Cohort) -> pd.DataFrame:
    rows = list(_markers(study, model, cohort))
    rows += _covariates(study, model, cohort) if study.reads_covariates else ()
    rows += _own_scorers(study, model)
    return pd.DataFrame(rows, columns=["name", "role", "is_mapped", "n_observed", "note"])


def _markers(study: Study, model: FrozenModel, cohort: Cohort) -> Iterator[tuple[str, str, bool, int, str | None]]:
    for name in cohort.markers.columns:
        n_observed, is_mapped = int(cohort.markers[name].count()), name in study.markers
        note = _absence(is_mapped, n_observed) or _other_reading(study, model, name)
        yield name, "marker", is_mapped, n_observed, note
    for name in sorted(study.markers.keys() - model.markers.keys()):
        if study.markers[name].panel:
            yield name, "marker", True, 0, "not in the model's panel, so not used"


def _other_reading(study: Study, model: FrozenModel, name: str) -> str | None:
    mapping, trained = study.markers[name], model.markers[name].take
    take = (mapping.take or study.measurements.take) if study.measurements and not mapping.column else None
    return f"the {take} reading, where training took the {trained}" if take and trained and take != trained else None


def _covariates(study: Study, model: FrozenModel, cohort: Cohort) -> Iterator[tuple[str, str, bool, int, str | None]]:
    levels = model.levels
    for name, values in cohort.covariates.reindex(columns=sorted(model.covariates)).items():
        known, is_mapped = levels[str(name)], name in cohort.covariates
        n_usable = int(values.isin(known).sum() if known else values.count())
        note = _absence(is_mapped, values.count())
        if n_usable < values.count() and study.runs("models"):
            note = f"imputed where its level is none of the model's ({listed_levels(known)})"
        yield str(name), "covariate", is_mapped, n_usable, note


def _own_scorers(study: Study, model: FrozenModel) -> Iterator[tuple[str, str, bool, int, str | None]]:
    """Rows for the user's scorers that do not run, because the study lacks their code or the model their state."""
    frozen = {entry.scorer for entry in model.scorers if entry.recipe == "own"}
    for name in sorted(frozen - study.scorers.keys()):
        yield name, "scorer", False, 0, "the model has this scorer, which runs only if `scorers` names its code"
    for name in sorted(study.scorers.keys() - frozen):
        yield name, "scorer", True, 0, "the model was frozen without this scorer, so it is not run"


def _absence(is_mapped: bool, n_observed: int) -> str | None:
    return None if n_observed else "no stay has it" if is_mapped else "not mapped"
