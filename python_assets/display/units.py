"""Turns stored values, which are in canonical units, into the study's `display_units`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sepsimart.python_assets.display.wording import measure
from sepsimart.python_assets.study.display_units import Conversion

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[+-]\d+)?")
_TYPESET = {"10^9/L": "×10⁹/L", "C": "°C", "F": "°F", "umol/L": "µmol/L", "ratio": "", "pH": "", "fraction": ""}


@dataclass(frozen=True)
class Quantities:
    """The columns of a table that depend on a variable's unit. Several names have spaces between them."""

    variable: str
    """The column that names each row's variable."""
    values: str = ""
    differences: str = ""
    readings: str = ""
    """Values of one reading, also where the variable is a change between two."""
    coefficients: str = ""
    hazard_ratios: str = ""
    bands: str = ""
    """Values within a text, such as "above 2, up to 4"."""
    where: str = ""
    """A pandas expression for the rows that hold such values, where not all do."""


_BAND, _SPREAD = "value_above value_up_to", "{0}_median {0}_q1 {0}_q3"
_SUBGROUPS = Quantities("covariate", bands="level")
TABLES = {
    "markers": Quantities("marker", "normal_low normal_high", readings="plausible_low plausible_high"),
    "input_quality": Quantities("field", "lower_quartile median upper_quartile", where="role != 'comparator'"),
    "baseline_table": Quantities("variable", "mean median q1 q3", "sd", bands="level"),
    "cut_point_bands": Quantities("marker", _BAND, bands="label"),
    "cut_point_aurocs": Quantities("marker", "cut_point"),
    "shaped_curves": Quantities("marker", "value"),
    "course_curves": Quantities(
        "variable", readings="value", where="summary not in ('first_hour', 'readings_per_hour', 'is_measured')"
    ),
    "kinetics": Quantities(
        "marker", f"{_SPREAD.format('baseline')} {_SPREAD.format('later')}", _SPREAD.format("change")
    ),
    "survival_strata": Quantities("variable", _BAND),
    "cox_terms": Quantities(
        "variable",
        differences="sd",
        coefficients="coefficient std_error",
        hazard_ratios="hazard_ratio ci_low ci_high",
    ),
    "pooled_coefficients": Quantities("predictor", coefficients="coefficient std_error ci_low ci_high"),
    "model_imputed_values": Quantities("predictor", "observed_mean imputed_mean", "observed_sd imputed_sd"),
    "robustness_imputation": Quantities("marker", "observed_mean imputed_mean", "observed_sd imputed_sd"),
    "model_dependence": Quantities("predictor", "mean_value"),
    "ebm_effects": Quantities("predictor", "value_from value_below"),
    "drift": Quantities("name", "training_level current_level", where="kind != 'score' and statistic == 'psi'"),
    "drift_bins": Quantities("name", _BAND, where="kind != 'score'"),
    **{f"subgroup_{name}": _SUBGROUPS for name in ("metrics", "comparisons", "calibration_bins", "decision_curves")},
}
"""What `Release.table` converts. A model's own parameters, such as `model_coefficients`, stay canonical."""


def convert(rows: pd.DataFrame, columns: Quantities, conversions: Mapping[str, Conversion]) -> pd.DataFrame:
    rows = rows.copy()
    for name, to in conversions.items() if len(rows) else ():
        is_its = rows[columns.variable].isin([name, f"marker:{name}"])
        if columns.where:
            is_its &= rows.index.isin(rows.query(columns.where, engine="python").index)
        for names, change in _changes(columns, to) if is_its.any() else ():
            for column in names.split():
                rows.loc[is_its, column] = change(rows.loc[is_its, column])
        if "unit" in rows:
            rows.loc[is_its, "unit"] = to.unit
    return rows


def _changes(columns: Quantities, to: Conversion) -> list[tuple[str, Callable[[Any], Any]]]:
    def of_value(stored: Any) -> Any:
        return stored * to.factor + to.offset * to.is_level

    def in_text(text: str) -> str:
        return _NUMBER.sub(lambda number: measure(of_value(float(number[0]))), text)

    return [
        (columns.values, of_value),
        (columns.readings, lambda stored: stored * to.factor + to.offset),
        (columns.differences, lambda stored: stored * to.factor),
        (columns.coefficients, lambda stored: stored / to.factor),
        (columns.hazard_ratios, lambda stored: stored ** (1 / to.factor)),
        (columns.bands, lambda texts: texts.map(in_text, na_action="ignore")),
    ]


def typeset(unit: object) -> str:
    return _TYPESET.get(unit, unit) if isinstance(unit, str) else ""
