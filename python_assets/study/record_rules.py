"""Fills in the keys that a study leaves to its `records`, and finds those that the records cannot serve."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.study.catalogue import catalogue, derivations
from sepsimart.python_assets.study.concepts import (
    CLINICAL_INPUTS,
    COMPUTED,
    COMPUTED_MARKERS,
    DRUGS,
    SOFA_MARKERS,
    TEXTS,
    VENTILATION,
)
from sepsimart.python_assets.study.frozen import TrainingStudy
from sepsimart.python_assets.study.loading import explain
from sepsimart.python_assets.study.records import Records
from sepsimart.python_assets.study.schema import Study

_OUTCOME_NAMES = {
    "hospital_death": "death in hospital",
    "death": "death",
    "sepsis3": "Sepsis-3",
    "septic_shock": "septic shock",
}
_DEFINING = {"sepsis3": SOFA_MARKERS, "septic_shock": (*SOFA_MARKERS, "lactate")}
_KEYS_OF_A_CONCEPT = ("codes", "unit", "unit_spellings", "missing")
_OF_THE_PATIENT = ("age", "sex")
_KEYS_UNDER_RECORDS = {
    r"`stays\.time_zero": "`stays.admitted_at",
    r"(^|`)measurements\.(window_hours|take)": r"\1records.\2",
    r"`measurements\b": "`records.readings",
    r"`(stays|infusions|ventilation|antibiotics|cultures)\.": r"`records.\1.",
}


def in_its_keys(study: Study, message: str) -> str:
    """A message about `stays` or `measurements`, with the keys that a study with `records` has for them."""
    for key, replacement in _KEYS_UNDER_RECORDS.items() if study.records else ():
        message = re.sub(key, replacement, message)
    return message


def fill_from_records(content: dict[str, Any], file: Path, model: TrainingStudy | None) -> None:
    """Complete a study file's content, before it is validated. Validation reports any value of a wrong type."""
    if taken := sorted(content.keys() & {"stays", "measurements"}):
        raise InputError(f"{file}: `records` takes the place of `{taken[0]}`. Remove one of the two.")
    from_model = {key: list(getattr(model, key)) for key in ("markers", "covariates") if model and key not in content}
    for key in ("markers", "covariates"):
        given = content.get(key, from_model.get(key, {}))
        names = given if isinstance(given, list) else [given]
        content[key] = given if isinstance(given, dict) else {str(name): {} for name in names}
    markers, covariates = (
        {name: mapping for name, mapping in content[key].items() if isinstance(mapping, dict)}
        for key in ("markers", "covariates")
    )
    if isinstance(given := content["records"], dict):
        _move_codes(given, markers, covariates)
        if model and model.records:
            content["records"] = model.records.model_dump(include={"definitions", "time_zero"}) | given
    base, dbt = file.absolute().parent, content.get("dbt")
    try:
        folders = (base, base / dbt if isinstance(dbt, str) else None)
        content["records"] = records = Records.model_validate(content["records"], context=folders)
    except ValidationError as error:
        raise InputError(f"{file}: correct the study file, under `records`:\n{explain(error)}") from None
    # Only a hospital's own readings have columns to name. For the others, this part holds the window.
    readings = {"path": records.format, "id": "id", "code": "code", "value": "value", "unit": "unit", "time": "time"}
    content["stays"] = records.as_stays
    content["measurements"] = (records.readings.model_dump(exclude_unset=True) if records.readings else readings) | (
        records.model_dump(include={"window_hours", "take"}, exclude_unset=True)
    )
    for name in from_model.get("markers", ()):
        if model and (of := model.marker(name).of) not in (None, name):
            markers[name]["of"] = of
        # A marker of the model that these records lack counts as missing, as it does in any study.
        concept, concepts = markers[name].get("of", name), dict(records.mapped).keys()
        if concept not in (*concepts, *COMPUTED_MARKERS) and not concepts >= {*derivations().get(concept, [concept])}:
            del markers[name], content["markers"][name]
    _fill_markers(content["markers"], markers, records)
    _fill_covariates(covariates, records)
    outcome = content.get("outcome")
    if isinstance(outcome, dict) and (name := _OUTCOME_NAMES.get(str(outcome.get("derived")))):
        outcome.setdefault("name", name)
    if records.time_zero == "sepsis_onset" and isinstance(criteria := content.get("cohort", []), list):
        is_listed = any(isinstance(criterion, dict) and "sepsis3" in criterion for criterion in criteria)
        content["cohort"] = criteria if is_listed else [{"sepsis3": True}, *criteria]


def _move_codes(records: dict[str, Any], markers: dict[str, Any], covariates: dict[str, Any]) -> None:
    """A variable may give its codes and unit as in any study. They are those of the concept that it reads."""
    if not isinstance(concepts := records.setdefault("concepts", {}), dict):
        return
    for name, mapping in (*markers.items(), *covariates.items()):
        keys = _KEYS_OF_A_CONCEPT if name in markers else ("codes", "missing") * ("codes" in mapping)
        moved = {key: mapping.pop(key) for key in keys if key in mapping and "column" not in mapping}
        if moved and isinstance(concept := concepts.setdefault(str(mapping.get("of", name)), {}), dict):
            if twice := [key for key in moved if concept.get(key, moved[key]) != moved[key]]:
                raise InputError(f"{name}: `{twice[0]}` is given twice, and differs. Keep it under `records.concepts`.")
            concept |= moved


def _fill_markers(everything: dict[str, Any], markers: dict[str, Any], records: Records) -> None:
    concepts = dict(records.mapped)
    for name, mapping in markers.items():
        concept = str(mapping.get("of", name))
        if "column" in mapping or (concept != name and concept in markers):
            continue
        if concept in concepts:
            mapping["codes"] = [concept]
            if concept not in catalogue():
                mapping["unit"] = concepts[concept].unit
        elif concept in COMPUTED_MARKERS and "derived" not in mapping:
            mapping["codes"] = [COMPUTED + concept]
        elif concept in derivations():
            mapping["derived"] = True
        else:
            mapping["codes"] = [concept]
        for needed in derivations().get(concept, ()) if "derived" in mapping else ():
            everything.setdefault(needed, {"codes": [needed], "panel": False})
    # The concepts' units are checked under `records`, and their values arrive in the canonical ones.
    for name, mapping in everything.items():
        if (
            isinstance(mapping, dict)
            and "codes" in mapping
            and (known := catalogue().get(str(mapping.get("of", name))))
        ):
            mapping["unit"] = known.unit


def _fill_covariates(covariates: dict[str, Any], records: Records) -> None:
    for name, mapping in covariates.items():
        if name == "sex":
            mapping.setdefault("type", "category")
        if "column" in mapping:
            continue
        if name in dict(records.mapped):
            mapping["codes"] = [name]
        elif name in _OF_THE_PATIENT and not records.is_own:
            mapping["codes"] = [COMPUTED + name]
        else:
            mapping["column"] = name


def record_problems(study: Study) -> Iterator[str]:
    if not (records := study.records):
        uses = {"outcome.derived": study.outcome.derived, "cohort: sepsis3": any(c.sepsis3 for c in study.cohort)}
        yield from (f"{key}: this needs `records`." for key, is_used in uses.items() if is_used)
        return
    yield from _variable_problems(study, records)
    yield from _outcome_problems(study, records)
    yield from _circular_problems(study, records)
    if study.needs_sepsis and records.lacks_infections:
        yield (
            f"records: {records.lacks_infections}, so these records cannot give suspected_infections or sepsis3, "
            "which this study's cohort, time zero or outcome needs. They can give SOFA."
        )
    trained = study.frozen.records if study.frozen else None
    for key, value in trained or ():
        given = study.outcome.derived if key == "outcome" else getattr(records, key)
        if value and given and given != value:
            name = "outcome.derived" if key == "outcome" else f"records.{key}"
            yield f"{name}: the model was fitted with {value}. Use that, or another model."


def _variable_problems(study: Study, records: Records) -> Iterator[str]:
    concepts = dict(records.mapped).keys()
    read = {code: name for name, its in {**study.markers, **study.covariates}.items() for code in its.codes}
    for concept, name in read.items():
        if concept in (*DRUGS, *VENTILATION, *TEXTS):
            yield f"{name}: a variable is a number that was measured, which this concept is not."
        elif concept not in concepts and not concept.startswith(COMPUTED):
            nearest = did_you_mean(concept, [*concepts, *COMPUTED_MARKERS])
            yield f"markers.{name}: the records have no codes for it.{nearest} Give them under `records.concepts`."
        elif concept in concepts and name in study.covariates and study.covariates[name].type == "category":
            yield f"covariates.{name}: with `records`, a category comes from a `column` of the stays."
    known = {*CLINICAL_INPUTS, *catalogue(), *read}
    for name in sorted(records.concepts.keys() - known):
        yield f"records.concepts.{name}: nothing reads this concept.{did_you_mean(name, known)}"


def _circular_problems(study: Study, records: Records) -> Iterator[str]:
    """Where the outcome is settled by the cohort, the window or a predictor."""
    outcome = str(study.outcome.derived)
    if outcome == "sepsis3" and any(criterion.sepsis3 for criterion in study.cohort):
        yield "outcome.derived: every stay of a Sepsis-3 cohort has sepsis3. Change the cohort or the outcome."
    if outcome == "septic_shock" and records.time_zero == "sepsis_onset" and records.window_hours[1] >= 24:
        yield "records.window_hours: shock is looked for until 24 hours after the onset, so end the window earlier."
    markers = [("markers", name, study.marker(name).of) for name in study.markers]
    for key, name, concept in (*markers, *(("covariates", name, name) for name in study.covariates)):
        if concept in _DEFINING.get(outcome, ()) and name not in study.gates.confirmed_predictors:
            yield (
                f"{key}.{name}: its value from up to 48 hours before the onset defines {_OUTCOME_NAMES[outcome]}, "
                "so it is no fair predictor of it. Remove it, or list it under `gates.confirmed_predictors`."
            )


def _outcome_problems(study: Study, records: Records) -> Iterator[str]:
    outcome, stays = study.outcome, records.stays
    if records.time_zero == "sepsis_onset" and outcome.has_follow_up and not outcome.derived:
        yield "outcome: follow-up from the onset of sepsis needs `derived`."
    if stays and outcome.derived in ("death", "hospital_death") and not stays.died_at:
        yield "records.stays.died_at: needed for the outcome."
    counts_from_discharge = outcome.derived == "death" and records.follow_up_days is not None
    if stays and (outcome.derived == "hospital_death" or counts_from_discharge) and not stays.left_hospital_at:
        yield "records.stays.left_hospital_at: needed for the outcome."
    is_followed = records.days_followed is not None or outcome.as_of or (stays and stays.last_contact)
    if outcome.derived == "death" and not is_followed:
        yield (
            "outcome.derived: say how long the survivors were followed, with `records.follow_up_days`, "
            f"{'`records.stays.last_contact`, ' * bool(stays)}or `outcome.as_of`."
        )
