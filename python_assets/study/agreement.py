"""Fills in the keys that a study leaves to its frozen model, and finds those that contradict the model."""

from collections.abc import Iterator
from typing import Any

from sepsimart.python_assets.study.catalogue import Unit, own_unit
from sepsimart.python_assets.study.frozen import TrainingStudy
from sepsimart.python_assets.study.schema import Study

# A model may be given the first reading in place of the worst, but these two are other quantities.
_NOT_LEVELS = {"sum", "change"}


def fill_from_model(content: dict[str, Any], model: TrainingStudy) -> None:
    """Complete a study file's content, before it is validated."""
    measurements, outcome = _part(content, "measurements"), _part(content, "outcome")
    defaults: list[tuple[dict[str, Any], dict[str, Any]]] = [(measurements, {"window_hours": model.window_hours})]
    if outcome.keys() & {"days", "event_date", "last_contact", "derived"}:
        defaults.append((outcome, {"horizon_days": model.origin.horizon_days}))
    for name, marker in model.markers.items():
        take = {} if "take" in measurements and marker.take not in _NOT_LEVELS else {"take": marker.take}
        fixed = marker.model_dump(include={"direction", "normal", "of"})
        defaults.append((_part(content, "markers", name), fixed | take))
    for name, covariate in model.covariates.items():
        defaults.append((_part(content, "covariates", name), covariate.model_dump(exclude={"rare_share"})))
        # Under `levels`, only those that the file spells another way need listing.
        if listed := _part(content, "covariates", name, "levels"):
            unlisted = set(model.levels[name]) - {str(level).strip().lower() for level in listed}
            defaults.append((listed, {level: [] for level in sorted(unlisted)}))
    for name, comparator in model.comparators.items():
        defaults.append((_part(content, "comparators", name), {"probability": comparator.probability}))
    for part, values in defaults:
        part.update({key: value for key, value in values.items() if value is not None and key not in part})
    if model.within_hours:
        content.setdefault("course", {})
        _part(content, "course").setdefault("within_hours", model.within_hours)
    # A frozen model needs no holdout. Dropping the key lets the training study run as it is once `model` is added.
    _part(content, "validation").pop("holdout", None)


def contradictions(study: Study, model: TrainingStudy) -> Iterator[str]:
    if not study.markers.keys() & model.markers.keys():
        yield f"markers: none is in the model's panel ({', '.join(model.markers)}). Is this the right model?"
    for analysis in sorted({"index", "models", "course"}.intersection(study.analyses or ()) - model.analyses):
        yield f"analyses: the model was frozen without `{analysis}`; remove it, or use another model."
    yield from _outcome_contradictions(study, model)
    yield from _marker_contradictions(study, model)
    for name, covariate in study.covariates.items():
        if name in model.markers:
            yield f"covariates.{name}: the model has this as a marker; move it to `markers`."
        elif known := model.covariates.get(name):
            fixed = known.model_dump(exclude={"rare_share"}, exclude_none=True)
            yield from _differences(f"covariates.{name}", covariate.model_dump(), fixed)
    for name, comparator in study.comparators.items():
        for key, trained in model.comparators.get(name, ()):
            if trained not in (None, getattr(comparator, key)):
                yield f"comparators.{name}.{key}: the model has {str(trained).lower()}; use that, or another name."


def _outcome_contradictions(study: Study, model: TrainingStudy) -> Iterator[str]:
    """The window and the horizon must be the model's: they define what is predicted, and for which stays."""
    horizon, trained = study.outcome.horizon_days, model.origin.horizon_days
    if horizon and trained and horizon != trained:
        yield (
            f"outcome.horizon_days: the model predicts the outcome by day {trained:g}, not by day {horizon:g}. "
            f"Use {trained:g}, or another model."
        )
    elif horizon and not trained and model.had_follow_up:
        yield "outcome.horizon_days: the model was fitted without a horizon. Remove this key, or use another model."
    if study.runs("course") and study.course.within_hours != model.within_hours:
        yield "course.within_hours: the model predicts another outcome. Remove this key, or use another model."
    if study.measurements and model.window_hours and study.measurements.window_hours != model.window_hours:
        yield (
            "measurements.window_hours: the model predicts from the readings of hours {:g} to {:g}. "
            "Remove this key, or use another model.".format(*model.window_hours)
        )


def _marker_contradictions(study: Study, model: TrainingStudy) -> Iterator[str]:
    for name, mapping in study.markers.items():
        if name in model.covariates:
            yield f"markers.{name}: the model has this as a covariate; move it to `covariates`."
        if not (marker := model.markers.get(name)):
            continue
        fixed = marker.model_dump(include={"direction", "range", "normal"}) | {"panel": True}
        yield from _differences(f"markers.{name}", mapping.model_dump(), fixed)
        mapped = study.marker_rules.marker(name)
        takes = {mapped.take, marker.take}
        if len(takes) == 2 and takes & (_NOT_LEVELS if marker.take and not mapping.column else {"change"}):
            yield f"markers.{name}.take: the model was not fitted on the {mapped.take}; use {marker.take or 'worst'}."
        conversion = own_unit(marker.unit, mapped.unit or marker.unit)
        if mapped.of != model.marker(name).of:
            yield f"markers.{name}.of: the model has another marker under this name. Remove `of`, or rename it."
        elif conversion is None or conversion != Unit(conversion.name):
            yield (
                f"markers.{name}.unit: the model has it in {marker.unit or 'no unit'}, not in {mapped.unit}. "
                "Export it in the model's unit."
            )


def _differences(key: str, given: dict[str, Any], fixed: dict[str, Any]) -> Iterator[str]:
    for name, value in fixed.items():
        if given[name] not in (None, value):
            shown = list(value) if isinstance(value, tuple) else str(value).lower()
            yield f"{key}.{name}: the model was fitted with {shown}; remove this key."


def _part(content: Any, *keys: str) -> dict[str, Any]:
    """The nested mapping under these keys, or an empty one. Validation reports a value of another type."""
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content if isinstance(content, dict) else {}
