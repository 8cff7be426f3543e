"""One stay: where its score lies, and why."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.index.section import index_distribution
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Facts, Figure, Heading, Table
from sepsimart.python_assets.display.charts import distributions
from sepsimart.python_assets.display.charts.rows import LOWERS, RAISES, TOTAL, waterfall
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.stays import Stays
from sepsimart.python_assets.display.wording import count, listed, measure, number, percent

# These scorers store 1 − BEI as their risk score, and are shown as the BEI.
ENERGY_INDICES = ("bei", "bei_equal")
_UNSCORED = {
    "low_coverage": "Under 60% of the panel was measured, which is too little for the index.",
    "no_weighted_marker": "None of its measured markers has a weight in the index.",
}


def blocks(release: Release, stays: Stays, scorer: str, stay: "pd.Series[Any]") -> Iterator[Block]:
    """`stay` is a row of `Stays.listing`."""
    yield Heading(f"Stay {stay['stay_id']}")
    spread = "value lower_quartile median upper_quartile"
    markers = release.in_display_units(stays.markers(stay["stay_id"]), "marker", spread).set_index("marker")
    if pd.isna(stay["risk_score"]):
        reason = _UNSCORED.get(stay["unscored_reason"]) if scorer in release.of_kind("index") else None
        yield Callout("This stay has no score.", [reason or "It lacks the inputs that this score needs."], "warning")
    else:
        terms = _terms(release, stays.explanation(scorer, stay["stay_id"]), markers)
        yield _facts(release, scorer, stay)
        if list(terms["term"]) == ["unexplained"]:
            yield Callout(
                "This scorer does not say which inputs raise or lower its score.", _cautions(release, scorer, stay)
            )
        else:
            yield _reasons(release, scorer, stay, terms, markers)
            yield _waterfall(release, scorer, stay, terms)
        if scorer in ENERGY_INDICES or pd.notna(stay["probability"]):
            yield _position(release, stays, scorer, stay)
    yield _values(release, markers)
    issues = stays.issues(stay["stay_id"])
    if len(issues):
        rows = {
            "Variable": issues["field"].fillna("").map(release.name),
            "As written": issues["raw_value"].fillna(""),
            "Why": issues["description"],
            "Where": issues["source"] + ", row " + issues["row_number"].map(count),
        }
        yield Table("Values set aside for this stay", "No score uses them.", pd.DataFrame(rows))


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
        label = f"{release.name(name)} = {value}".strip() if has_input else release.name(name)
        is_imputed = pd.notna(term["is_imputed"]) and term["is_imputed"]
        labels.append(
            "Allowance for missing markers" if name == "missing_markers" else label + " (imputed)" * bool(is_imputed)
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


def _reasons(
    release: Release, scorer: str, stay: "pd.Series[Any]", terms: pd.DataFrame, markers: pd.DataFrame
) -> Callout:
    inputs = terms[~terms["term"].isin(["baseline", "missing_markers"])]
    telling = inputs[inputs["contribution"].abs() >= inputs["contribution"].abs().max() / 10]
    worst, best = telling[telling["contribution"] > 0].head(3), telling[telling["contribution"] < 0].tail(3)[::-1]
    lines = [f"Lowering it most: {listed(best['label'])}."] if len(best) else []
    if scorer == "bei":
        for _, tier in (
            release.table("outcome_by_tier", energy_tier=stay["energy_tier"]).dropna(subset="event_rate").iterrows()
        ):
            lines.append(
                f"In its tier, {count(tier['n_events'])} of {count(tier['n_stays'])} stays "
                f"({percent(tier['event_rate'])}) had the event."
            )
    if len(missing := markers.index[markers["value"].isna()]):
        lines.append(f"Not measured: {listed(map(release.name, missing))}.")
    if len(imputed := inputs.loc[inputs["is_imputed"].eq(True).fillna(False), "term"]):
        lines.append(f"Imputed from similar training stays: {listed(map(release.name, imputed))}.")
    title = (
        f"Raising the risk most: {listed(worst['label'])}." if len(worst) else "No input raises this stay's risk much."
    )
    return Callout(title, lines + _cautions(release, scorer, stay))


def _cautions(release: Release, scorer: str, stay: "pd.Series[Any]") -> list[str]:
    if stay["in_sample"] and scorer in release.of_kind("index", "learner"):
        return ["The score was fitted on stays that include this one, so it may look more right than it is."]
    return []


def _waterfall(release: Release, scorer: str, stay: "pd.Series[Any]", terms: pd.DataFrame) -> Figure:
    is_index, is_intercept = scorer in ENERGY_INDICES, terms["term"] == "baseline"
    steps = terms[~is_intercept & ((terms["term"] != "missing_markers") | (terms["contribution"].abs() > 1e-9))]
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
    threshold = 1 / (1 + np.exp(-(fit["intercept"] + fit["slope"] * fit["threshold"])))
    marks = pd.DataFrame({"x": threshold, "label": ["", "Alert threshold"], "is_cut": [True, False]}).dropna()
    chart = distributions.histogram(bins, "Predicted risk", wording.OUTCOME_COLOURS, marks, stay=stay["probability"])
    return Figure(title, f"Every scored stay. Youden's threshold is at a risk of {percent(threshold)}.", chart)


def _values(release: Release, markers: pd.DataFrame) -> Table:
    rows = [
        {
            "Marker": release.name_and_unit(str(marker)),
            "This stay": "not measured" if pd.isna(row["value"]) else row["qualifier"] + measure(row["value"]),
            "Cohort's median": measure(row["median"]),
            "Its quartiles": f"{measure(row['lower_quartile'])} to {measure(row['upper_quartile'])}",
        }
        for marker, row in markers.fillna({"qualifier": ""}).iterrows()
    ]
    return Table("Its markers", "Beside the whole cohort's.", pd.DataFrame(rows))
