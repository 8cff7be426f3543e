"""Time to the event: survival curves and the Cox regression."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Figure, Heading, Table, Text
from sepsimart.python_assets.display.charts.curves import kaplan_meier
from sepsimart.python_assets.display.charts.rows import intervals
from sepsimart.python_assets.display.charts.style import BLUE, ORANGE, VERMILION
from sepsimart.python_assets.display.common import has_competing_events, not_evaluated
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import count, measure, number, p_clause
from sepsimart.python_assets.verdicts import SIGNIFICANCE

_COX_MODELS = {"all_stays": "All stays, missing values imputed", "complete_cases": "Complete cases only"}
_PLURALS = ("points", "years", "months", "weeks", "days", "hours")
_STRATA = {"all": "All stays", **wording.ENERGY_TIERS}
_COLOURS = {"all": BLUE, "very_low": VERMILION, "at_risk": ORANGE, "sufficient": BLUE}
_THIRDS_COLOURS = {
    "high_is_bad": {"low": BLUE, "middle": ORANGE, "high": VERMILION},
    "low_is_bad": {"low": VERMILION, "middle": ORANGE, "high": BLUE},
    "two_sided": {"low": ORANGE, "middle": BLUE, "high": VERMILION},
}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    if not release.has_outcomes:
        yield not_evaluated(release)
        return
    if not _has_follow_up(release):
        need = "It needs the days of follow-up of the stays without the event, as well as of those with it."
        yield Callout("Survival is not estimated.", [need], "warning")
        return
    fates = release.table("survival_accounting")
    left_out = fates[(fates["disposition"] != "analysed") & (fates["n_stays"] > 0)]
    reasons = [f"{count(row.n_stays)} ({str(row.disposition).replace('_', ' ')})" for row in left_out.itertuples()]
    for n_stays in fates.loc[fates["disposition"] == "analysed", "n_stays"].dropna():
        yield Text(f"Stays analysed: {count(n_stays)}." + (f" Left out: {wording.listed(reasons)}." if reasons else ""))
    if has_competing_events(release):
        yield Heading("Aalen-Johansen curves")
        yield Text(
            "A stay that ends in a competing event, such as discharge, stays free of the event: each curve is 1 minus "
            "the cumulative incidence. The log-rank tests and hazard ratios are cause-specific."
        )
    else:
        yield Heading("Kaplan-Meier curves")
    n_curves = release.table("survival_curves").dropna(subset="survival").groupby("variable")["stratum"].nunique()
    variables = _complete_variables(release, n_curves)
    if "energy_tier" not in variables:
        yield _curves(release, "overall")
    if "energy_tier" in n_curves:
        yield _curves(release, "energy_tier")
    markers = {name: release.name(name.removeprefix("marker:")) for name in variables if name.startswith("marker:")}
    if markers:
        ordered = sorted(markers, key=lambda name: (name != "marker:sofa", name != "marker:lactate", markers[name]))
        yield _curves(release, choices.one("Divide the stays by", {name: markers[name] for name in ordered}))
    tests = release.table("survival_tests").sort_values(["p_value", "variable"])
    if len(tests):
        names = tests["variable"].str.removeprefix("marker:").map(release.name)
        rows = {
            "Divided by": names.mask(tests["variable"] == "energy_tier", "Energy tier"),
            "Stays": tests["n_stays"].map(count),
            "Events": tests["n_events"].map(count),
            "p": tests["p_value"].map(wording.p_value),
        }
        caption = "Whether the curves of the tiers, or of a marker's thirds, differ. The p-values are uncorrected."
        yield Table("Log-rank tests", caption, pd.DataFrame(rows), is_folded=True)
    models = release.table("cox_models").set_index("model")
    if options := {model: label for model, label in _COX_MODELS.items() if model in models.index}:
        yield Heading("Cox regression")
        model = choices.one("Model", options)
        yield from _cox(release, model, models.loc[[model]].iloc[0])


def _has_follow_up(release: Release) -> bool:
    analysed = release.table("survival_accounting", disposition="analysed")
    return release.has_outcomes and bool((analysed["n_stays"] != 0).any())


def _complete_variables(release: Release, n_curves: "pd.Series[int]") -> list[str]:
    """The variables that have a curve for every stratum."""
    strata = release.table("survival_strata")
    sizes = strata[strata["n_stays"] != 0].groupby("variable").size()
    return [str(variable) for variable, size in sizes.items() if n_curves.get(variable) == size]


def _curves(release: Release, variable: str) -> Figure:
    strata = release.table("survival_strata", variable=variable).sort_values("sort_order")
    strata["series"] = [_stratum(row) for _, row in strata.iterrows()]
    points = strata[["stratum", "series", "sort_order"]].merge(release.table("survival_curves", variable=variable))
    points = points.assign(at_risk=points["n_at_risk"].map(count)).sort_values(["sort_order", "day"])
    marker = variable.removeprefix("marker:")
    palette = _COLOURS | _THIRDS_COLOURS.get(release.markers["direction"].get(marker, ""), {})
    colours = dict(zip(strata["series"], strata["stratum"].map(palette), strict=True))
    title = {"overall": "The whole cohort", "energy_tier": "By energy tier"}.get(variable)
    caption = "Bands are 95% intervals."
    if release.is_shareable:
        caption += " Dots are estimates from rounded counts, and the lines only join them."
        if undrawn := list(strata.loc[~strata["series"].isin(points.dropna(subset="survival")["series"]), "series"]):
            caption += f" Too few patients with or without the event for a curve: {wording.listed(undrawn)}."
    for p_value in release.table("survival_tests", variable=variable)["p_value"].dropna():
        caption += f" Log-rank test: {p_clause(p_value)}."
    chart = kaplan_meier(points, colours, is_stepped=not release.is_shareable)
    return Figure(title or f"By thirds of {release.name_and_unit(marker)}", caption, chart)


def _stratum(row: "pd.Series[float]") -> str:
    name = str(row["stratum"])
    bounds = wording.band(row["value_above"], row["value_up_to"])
    return _STRATA.get(name) or name.capitalize() + (f": {bounds}" if bounds else "")


def _cox(release: Release, model: str, about: "pd.Series[float]") -> Iterator[Block]:
    terms = release.table("cox_terms", model=model)
    terms["label"] = terms["variable"].map(release.name) + (": " + terms["level"]).fillna("")
    per_unit = terms["variable"].map(lambda name: _per_unit(release, name))
    terms["unit"] = terms["unit"].where(terms["level"].notna(), per_unit)
    dropped, terms = terms[terms["hazard_ratio"].isna()], terms.dropna(subset="hazard_ratio")
    has_sd = terms["hazard_ratio_per_sd"].notna()
    is_distance = terms["variable"].map(release.markers["direction"]) == "two_sided"
    units = terms["unit"].mask(has_sd, "per SD").mask(has_sd & is_distance, "per SD outside its normal range")
    rows = terms.assign(
        label=terms["label"] + " (" + units + ")",
        estimate=terms["hazard_ratio"].mask(has_sd, terms["hazard_ratio_per_sd"]),
        ci_low=terms["ci_low"].mask(has_sd, terms["ci_low_per_sd"]),
        ci_high=terms["ci_high"].mask(has_sd, terms["ci_high_per_sd"]),
    ).sort_values("estimate", ascending=False)
    rows["text"] = wording.interval_texts(rows, ".2f") + [f", {p_clause(p)}" for p in rows["p_value"]]
    caption = " ".join(_cox_caption(about))
    if len(dropped):
        caption += f" Not shown: {wording.listed(dropped['label'])}."
    yield Figure("Hazard ratios", caption, intervals(rows, "Hazard ratio (log scale)", reference=1, is_ratio=True))
    if len(terms):
        ratios = zip(terms["hazard_ratio"], terms["ci_low"], terms["ci_high"], strict=True)
        table = {
            "Term": terms["label"],
            "Unit": terms["unit"],
            "Hazard ratio": [wording.with_interval(*ratio, wording.ratio_form(*ratio)) for ratio in ratios],
            "SD": terms["sd"].map(measure).where(terms["level"].isna(), ""),
            "Per SD": wording.interval_texts(rows, ".2f").reindex(terms.index).where(has_sd, ""),
            "p": terms["p_value"].map(wording.p_value),
            "Proportional hazards p": terms["proportional_hazards_p"].map(wording.p_value),
        }
        yield Table(
            "Hazard ratios in each term's unit",
            "With 95% intervals. Each term is adjusted for the others.",
            pd.DataFrame(table),
            is_folded=True,
        )


def _per_unit(release: Release, variable: str) -> str:
    """What a number's hazard ratio is for, in the display unit, as in "per 1 °F outside 96.8 to 100.4"."""
    unit = release.unit(variable) or "unit"
    text = f"per 1 {unit.removesuffix('s') if unit in _PLURALS else unit}"
    if release.markers["direction"].get(variable) != "two_sided":
        return text
    low, high = (measure(release.markers[end][variable]) for end in ("normal_low", "normal_high"))
    return f"{text} outside {low} to {high}"


def _cox_caption(about: "pd.Series[float]") -> Iterator[str]:
    yield "Each term is adjusted for the others. Right of the line, the event comes sooner. SD: standard deviation."
    if pd.notna(about["is_sampled"]) and about["is_sampled"]:
        yield "It is fitted on a seeded sample of the patients."
    if pd.notna(about["n_events"]):
        yield f"There are {count(about['n_stays'])} stays and {count(about['n_events'])} events."
    if pd.notna(about["concordance"]):
        yield f"Concordance {number(about['concordance'])}, on the fitted stays and so optimistic."
    if (p_value := about["proportional_hazards_p"]) < SIGNIFICANCE:
        yield f"The hazards are not proportional ({p_clause(p_value)}), so read the ratios as averages over time."
    elif pd.notna(p_value):
        yield f"The hazards are not shown to be out of proportion ({p_clause(p_value)})."
    if about["penalizer"] > 0:
        yield "With under ten events per term, a penalty pulls the ratios towards 1."
    if pd.notna(about["note"]):
        yield f"Note: {about['note']}."


def methods(release: Release) -> Iterator[str]:
    if not _has_follow_up(release):
        return
    is_by_patient = "robust_score" in set(release.table("survival_tests")["method"])
    test = "a score test that allows for repeated patients" if is_by_patient else "the log-rank test"
    text = f"Survival was estimated by Kaplan and Meier's method, and curves were compared by {test}."
    if has_competing_events(release):
        text = (
            f"Cumulative incidence was estimated by Aalen and Johansen's method. Groups were compared by {test}; "
            "this and any hazard ratios are cause-specific."
        )
    for _, model in release.table("cox_models", model="all_stays").dropna(subset="concordance").iterrows():
        text += " A Cox regression held the markers and covariates"
        text += f", pooled over {count(model['imputations'])} imputations" * bool(model["imputations"] > 0)
        text += f", with a ridge penalty of {measure(model['penalizer'])}" * bool(model["penalizer"] > 0)
        text += ", on a seeded sample of patients." if model["is_sampled"] else "."
    yield text


SECTION = PageSection(
    blocks,
    "Survival",
    30,
    subject="survival analysis",
    requirement="It needs each stay's follow-up, such as “outcome.days”.",
    methods=methods,
)
