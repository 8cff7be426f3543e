"""Each score's equation, or where it is kept if it is too long to print or may not be shared."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Choices, Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.units import typeset
from sepsimart.python_assets.display.wording import ABSENT, measure, number

_DIGITS = ".6g"
_BIOMARKERS = ("biomarker_only", "biomarker_extended")
_MODEL_FILE = "the file that “sepsimart freeze” writes"
_IN_INTERNAL = "in the internal report"
_IN_TABLES = {
    "bei_shaped": "Log-odds: the baseline in the warehouse's table shaped_model, plus the curves in shaped_curves.",
    "course": "Log-odds: the baseline in the warehouse's table course_fits, plus course_curves and course_pairs.",
}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    regressions = set(release.stored("model_coefficients")["scorer"])
    scorers = [
        scorer for scorer in release.scorers.index if scorer in (*release.of_kind("index", "learner"), *_BIOMARKERS)
    ]
    if not scorers:
        return
    rows = {
        "Score": map(release.label, scorers),
        "Equation": [_equation(release, scorer, is_printed=scorer in regressions) for scorer in scorers],
    }
    caption = (
        "These are the final fits. A probability is 1 / (1 + exp(−log-odds)). Each built-in score is also in "
        f"{_MODEL_FILE}, with its handling of missing values and its alert threshold."
    )
    yield Table("Each score's equation", caption, pd.DataFrame(rows))
    if "bei" in scorers:
        yield _index_terms(release)
    if printed := [scorer for scorer in scorers if scorer in regressions]:
        yield _coefficients(release, printed)


def _equation(release: Release, scorer: str, *, is_printed: bool) -> str:
    if scorer in ("bei", "bei_equal"):
        mean = "Σ weight × energy / Σ weight, over" if scorer == "bei" else "the mean energy of"
        intercept, slope = release.scorers["intercept"][scorer], release.scorers["slope"][scorer]
        log_odds = f"Log-odds = {number(intercept, _DIGITS)} + {number(slope, _DIGITS)} × (1 − index)."
        hidden = f"Its log-odds are {_IN_INTERNAL}." * release.is_shareable
        return f"Index = {mean} the observed markers. {hidden if pd.isna(slope) else log_odds}"
    if scorer in _IN_TABLES:
        return _IN_TABLES[scorer]
    if is_printed:
        return "Log-odds = intercept + Σ coefficient × value, as tabled below."
    if scorer in (*release.admission_models, *_BIOMARKERS):
        return "Its parameters are in the warehouse's table model_parameters."
    if scorer in release.own_scorers:
        return "The study's own code defines it."
    return f"Its parameters are in {_MODEL_FILE}."


def _index_terms(release: Release) -> Table:
    weights = release.stored("marker_weights").merge(release.stored("markers"), on="marker")
    weights = weights.sort_values(["weight", "marker"], ascending=[False, True])
    is_two_sided, is_low_bad = (weights["direction"] == name for name in ("two_sided", "low_is_bad"))
    outside = "distance outside " + weights["normal_low"].map(measure) + " to " + weights["normal_high"].map(measure)
    value = outside.where(is_two_sided, "value")
    failed, intact = (
        weights[low].where(is_low_bad, weights[high]).map(lambda end: number(end, _DIGITS))
        for low, high in (("scale_low", "scale_high"), ("scale_high", "scale_low"))
    )
    rows = {
        "Marker": [_with_canonical_unit(release, marker) for marker in weights["marker"]],
        "Weight": [number(weight, ".6f") for weight in weights["weight"]],
        "x": ("log₁₀(1 + " + value + ")").where(weights["is_logged"].fillna(False), value),
    }
    caption = "Energy = (x − failed) / (intact − failed), kept within 0 to 1."
    if release.is_shareable:
        caption += f" Failed and intact are the ends of the training stays' range, and are {_IN_INTERNAL}."
    else:
        rows |= {"Failed": failed, "Intact": intact}
    return Table("The terms of the index", caption, pd.DataFrame(rows))


def _coefficients(release: Release, scorers: list[str]) -> Table:
    terms = release.stored("model_coefficients").fillna({"level": ""})
    terms = terms[terms["scorer"].isin(scorers)]
    cells = terms.assign(text=[number(value, _DIGITS) for value in terms["coefficient"]]).pivot(
        index=["predictor", "level"], columns="scorer", values="text"
    )
    rows = [["Intercept", *(_intercept(release, scorer) for scorer in scorers)]]
    for predictor, level, *texts in cells[scorers].fillna("").reset_index().itertuples(index=False):
        name = f"{release.name(predictor)}: {level}" if level else _with_canonical_unit(release, predictor)
        rows.append([name, *texts])
    caption = "Per unit shown, or 1 for the level shown. A blank is a term that the model lacks."
    if release.is_shareable:
        caption += f" The intercepts would tell the number of events, and are {_IN_INTERNAL}."
    return Table("Coefficients", caption, pd.DataFrame(rows, columns=["Term", *map(release.label, scorers)]))


def _intercept(release: Release, scorer: str) -> str:
    """The stored one is for centred values."""
    for text in release.table("model_parameters", scorer=scorer)["parameters"]:
        fit = json.loads(text)
        return number(fit["baseline"] - np.dot(fit["means"], fit["coefficients"]), _DIGITS)
    return ABSENT


def _with_canonical_unit(release: Release, variable: str) -> str:
    """An equation holds in the units that it was fitted in, whatever the study displays."""
    units = release.stored("markers").set_index("marker")["unit"]
    unit = typeset(units.get(variable, release.settings["covariates"].get(variable, {}).get("unit")))
    return release.name(variable) + f" ({unit})" * bool(unit)
