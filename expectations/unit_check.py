"""The input gate's check that each marker is in the unit that the frozen model was fitted on."""

from math import isclose

import pandas as pd

from sepsimart.expectations.check import MIN_STAYS_TO_COMPARE, Check
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.drift.distribution import Distribution, restore_distributions
from sepsimart.python_assets.analyses.drift.unit_shift import unit_factor, unit_mistakes
from sepsimart.python_assets.analyses.frozen.sides import is_new
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.study.catalogue import find_unit, units_of
from sepsimart.python_assets.study.schema import Study


def _factors(database: WorkingDatabase) -> pd.DataFrame:
    study, cohort, new = database.study, database.cohort, is_new(database.cohort, database.relation("recognised_stays"))
    # New stays and training stays are measured apart, since the latter would hide a change of unit in the former.
    groups = [cohort.take(stays) for stays in (new, ~new) if stays.sum() >= MIN_STAYS_TO_COMPARE]
    if not (study.frozen and groups):
        return pd.DataFrame()

    def factor(one: Distribution) -> float:
        of = study.marker(one.name).of
        found = (unit_factor(one, of, group.markers[one.name].to_numpy(), group.patients) for group in groups)
        return next((factor for factor in found if factor != 1), 1)

    tables = frozen_model(study).table("training_distributions"), frozen_model(study).table("training_bins")
    return pd.DataFrame(
        {"subject": one.name, "observed": factor(one)}
        | {"limit_changed": one.name in study.gates.confirmed_units}
        | dict.fromkeys(("at_least", "at_most"), None if one.name in study.gates.confirmed_units else 1)
        for one in restore_distributions(*tables)
        if one.kind == "marker" and one.name in study.markers
    )


def _explain(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    study = database.study
    return "\n".join(
        f"{study.file.name}: {name} is about {factor:.4g} times what the model was fitted on, and matches it once "
        f"divided by that, as after a change of unit. {_fix(study, name, factor)} If the unit is right and the "
        f"patients differ, list {name} under `gates.confirmed_units`."
        for name, factor in failed[["subject", "observed"]].to_numpy()
    )


def _fix(study: Study, name: str, factor: float) -> str:
    of, name = study.marker(name).of, study.marker_rules.reader(name)
    declared = find_unit(of, study.markers[name].unit or "") if of else None
    units = ", ".join(unit.name for unit in units_of(of))
    for mistaken_by, said, real in unit_mistakes(of):
        if declared and said == declared.name and isclose(mistaken_by, factor):
            return f"Find out which unit the file has ({units}); the nearest fit is `markers.{name}.unit: {real}`."
    return f"Check `markers.{name}.unit` and the file's units, here and in the study that fitted the model."


UNITS_MATCH_TRAINING = Check(
    "units_match_training",
    "The unit factor that explains a marker's shift from the frozen model's training cohort; 1 where none does",
    _factors,
    _explain,
    Between("unit factor"),
    applies=lambda study: bool(study.frozen),
)
