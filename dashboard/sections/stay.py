"""One stay: where its score lies, and why."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from sepsimart.dashboard.sections import course, reasons
from sepsimart.dashboard.sections.mending import cell_rows
from sepsimart.python_assets.analyses.index.section import index_distribution
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Facts, Figure, Heading, Table
from sepsimart.python_assets.display.charts import distributions
from sepsimart.python_assets.display.charts.rows import LOWERS, RAISES, TOTAL, waterfall
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.stays import Stays
from sepsimart.python_assets.display.wording import listed, measure, number, percent
from sepsimart.python_assets.study.catalogue import derivations

# These scorers store 1 − BEI as their risk score, and are shown as the BEI.
ENERGY_INDICES = ("bei", "bei_equal")
_MOST_CELLS = 5
_UNSCORED = {
    "low_coverage": "Under 60% of the panel's markers have a usable value, which is too little for the index.",
    "no_weighted_marker": "None of its usable markers has a weight in the index.",
}


def blocks(release: Release, stays: Stays, scorer: str, stay: "pd.Series[Any]") -> Iterator[Block]:
    """`stay` is a row of `Stays.listing`."""
    yield Heading(f"Stay {stay['stay_id']}")
    issues = stays.issues(_MOST_CELLS, stay_id=stay["stay_id"])
    markers = _markers(release, stays.markers(stay["stay_id"]), set(issues["field"]))
    if pd.isna(stay["risk_score"]):
        reason = _UNSCORED.get(stay["unscored_reason"]) if scorer in release.of_kind("index") else None
        yield Callout("This stay has no score.", [reason or "It lacks the inputs that this score needs."], "warning")
    else:
        yield _facts(release, scorer, stay)
        yield from _explanation(release, stays, scorer, stay, markers)
        if scorer in ("course", "bei"):
            yield from course.blocks(release, stay["stay_id"])
        if scorer in ENERGY_INDICES or pd.notna(stay["probability"]):
            yield _position(release, stays, scorer, stay)
    yield _values(release, markers)
    if len(issues):
        yield Table("Values set aside for this stay", "No score uses them.", cell_rows(release, issues))


def _markers(release: Release, markers: pd.DataFrame, set_aside: set[str]) -> pd.DataFrame:
    """The stay's markers in the display units, each with what its lack of a value would mean."""

    def absence(marker: str) -> str:
        mapping = release.settings["markers"].get(marker, {})
        readings_of = marker if mapping.get("column") else mapping.get("of") or marker
        inputs = derivations()[readings_of] if release.markers["is_derived"][marker] else ()
        if set_aside & {marker, readings_of, *inputs}:
            return "a value was set aside"
        return "not measured" + " in the window" * bool(mapping.get("codes"))

    by_label = sorted(markers["marker"], key=lambda marker: release.name(marker).lower())
    shown = release.in_display_units(markers, "marker", "value lower_quartile median upper_quartile")
    return shown.assign(absence=shown["marker"].map(absence)).set_index("marker").loc[by_label]


def _explanation(
    release: Release, stays: Stays, scorer: str, stay: "pd.Series[Any]", markers: pd.DataFrame
) -> Iterator[Block]:
    explanation = stays.explanation(scorer, stay["stay_id"])
    if scorer.startswith("comparator:"):
        name = scorer.removeprefix("comparator:")
        unit = "" if name in markers.index or name in release.settings["covariates"] else release.unit(name)
        label = f"{release.label(scorer)} = {measure(explanation['value'].iloc[0])} {unit}"
        yield reasons.of_comparator(release, stays, scorer, stay, label.strip())
        return
    terms = _terms(release, explanation, markers)
    if scorer in reasons.CRITERIA:
        yield reasons.of_rule(release, scorer, stay, terms, markers)
    elif list(terms["term"]) == ["unexplained"]:
        cautions = list(reasons.cautions(release, scorer, stay))
        yield Callout("This scorer does not say which inputs raise or lower its score.", cautions)
    else:
        yield reasons.of_model(release, scorer, stay, terms, markers)
        yield _waterfall(release, scorer, stay, terms)


def _terms(release: Release, explanation: pd.DataFrame, markers: pd.DataFrame) -> pd.DataFrame:
    """The explanation's terms, most harmful first, each with a label that gives its input's value."""
    explanation, labels = release.in_display_units(explanation, "term", "value"), []
    for _, term in explanation.iterrows():
        name = term["term"]
        qualifier = markers["qualifier"].dropna().get(name, "")
        value = (
            term["level"] if pd.notna(term["level"]) else f"{qualifier}{measure(term['value'])} {release.unit(name)}"
        )
        has_input = pd.notna(term["level"]) or pd.notna(term["value"])
        label = f"{release.name(name)} = {value}".strip() if has_input else course.term_name(release, name)
        is_imputed = pd.notna(term["is_imputed"]) and term["is_imputed"]
        labels.append(
            "Allowance for missing markers" if name == reasons.ALLOWANCE else label + " (imputed)" * bool(is_imputed)
        )
    return explanation.assign(label=labels).sort_values(["contribution", "term"], ascending=[False, True])


def _facts(release: Release, scorer: str, stay: "pd.Series[Any]") -> Facts:
    facts = {}
    if scorer in ENERGY_INDICES:
        facts["Index, from 0 (failed) to 1"] = number(1 - stay["risk_score"])
    if scorer == "bei":
        facts["Tier"] = wording.ENERGY_TIERS[stay["energy_tier"]]
        facts["Tipping marker"] = "None" if pd.isna(stay["tipping_marker"]) else release.name(stay["tipping_marker"])
    facts["Predicted risk"] = percent(stay["probability"])
    facts[f"Outcome: {release.about['outcome_name']}"] = wording.OUTCOMES[stay["outcome_status"]]
    return Facts(facts)


def _waterfall(release: Release, scorer: str, stay: "pd.Series[Any]", terms: pd.DataFrame) -> Figure:
    is_index, is_intercept = scorer in ENERGY_INDICES, terms["term"] == "baseline"
    steps = terms[~is_intercept & ((terms["term"] != reasons.ALLOWANCE) | (terms["contribution"].abs() > 1e-9))]
    risk = terms.loc[is_intercept, "contribution"].sum() + np.cumsum([0, *steps["contribution"]])
    path = 1 - risk if is_index else risk
    rows = pd.DataFrame(
        {
            "label": ["The average training stay" if is_intercept.any() else "Start", *steps["label"], "This stay"],
            "start": [path[0], *path[:-1], path[-1]],
            "end": [*path, path[-1]],
            "group": [TOTAL, *np.where(steps["contribution"] > 0, RAISES, LOWERS), TOTAL],
            "text": [number(path[0]), *(number(step, "+.3f") for step in np.diff(path)), number(path[-1])],
        }
    )
    if is_index:
        title, caption = "Index (lower is worse)", "Each bar moves the index, from the average stay's to this one's."
    elif release.scorers.loc[scorer, "probability_source"] == "fitted":
        title = "Log-odds of the event (higher is worse)"
        caption = f"The bars add up to this stay's log-odds, which is a risk of {percent(stay['probability'])}."
    else:
        title, caption = "Risk score (higher is worse)", "The bars add up to this stay's score."
    return Figure("Why it scores as it does", caption, waterfall(rows, title))


def _position(release: Release, stays: Stays, scorer: str, stay: "pd.Series[Any]") -> Figure:
    title = "Where it lies in the cohort"
    if scorer in ENERGY_INDICES:
        cuts = release.table("energy_tiers")["bei_up_to"].dropna().sort_values()
        caption = f"The tiers are cut at {listed(map(number, cuts))}." if scorer == "bei" else "Every scored stay."
        return Figure(title, caption, index_distribution(release, stays, scorer, 1 - stay["risk_score"]))
    bins = stays.distribution(scorer, as_index=False)
    fit = release.scorers.loc[[scorer]].iloc[0]
    threshold = expit(fit["intercept"] + fit["slope"] * fit["threshold"])
    if fit["probability_source"] == "as_given":
        threshold = fit["threshold"] + reasons.is_low_bad(release, scorer)
    caption = "Every scored stay."
    if reasons.runs_backwards(release, scorer):
        threshold = np.nan
    elif pd.notna(threshold):
        caption += f" Above {percent(threshold)} the score would alert: that cut best divided the training stays."
    marks = pd.DataFrame({"x": threshold, "label": ["", "Alert threshold"], "is_cut": [True, False]}).dropna()
    colours, risk = wording.OUTCOME_COLOURS, stay["probability"]
    return Figure(title, caption, distributions.histogram(bins, "Predicted risk", colours, marks, risk, ".0%"))


def _values(release: Release, markers: pd.DataFrame) -> Table:
    rows = [
        {
            "Marker": release.name_and_unit(str(marker)),
            "This stay": row["absence"] if pd.isna(row["value"]) else row["qualifier"] + measure(row["value"]),
            "Cohort's median": measure(row["median"]),
            "Its quartiles": f"{measure(row['lower_quartile'])} to {measure(row['upper_quartile'])}",
        }
        for marker, row in markers.fillna({"qualifier": ""}).iterrows()
    ]
    return Table("Its markers", "Beside the whole cohort's.", pd.DataFrame(rows))
