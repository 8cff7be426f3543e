"""The Biological Energy Index: its weights and curves, and the outcome by its strata."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.analyses.index.taxonomy import MIN_STABLE_STAYS
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Heading, Table, Text
from sepsimart.python_assets.display.charts import distributions, panels
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.charts.style import BLUE, GREY, ORANGE, PURPLE, VERMILION, Chart
from sepsimart.python_assets.display.common import not_evaluated, rate_caption, rate_chart
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.stays import Stays
from sepsimart.python_assets.display.wording import ENERGY_TIERS, TAXONOMY_TIERS
from sepsimart.python_assets.suppression.counts import MIN_COUNT
from sepsimart.python_assets.verdicts import SIGNIFICANCE

_AGREES, _DISAGREES = "As declared", "Runs against its declared direction"
_CLASSES = {name: f"{words} ({name})" for name, words in TAXONOMY_TIERS.items()}
_NO_CLASS = "No class"
_CLASS_COLOURS = dict(zip((*_CLASSES.values(), _NO_CLASS), (VERMILION, ORANGE, PURPLE, BLUE, GREY), strict=True))


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    yield Text(
        f"The index, “{release.label('bei')}”, is a weighted mean of the markers, each scaled from 0 (failed) to "
        "1 (intact). A low index is bad."
    )
    yield from _outcomes(release)
    yield Heading("What the index weighs")
    yield _weights(release)
    yield _shaped_curves(release)


def index_distribution(release: Release, stays: Stays, scorer: str, stay: float | None = None) -> Chart | None:
    """A histogram of the cohort's index, with the energy tiers for `bei`, and a line at one stay's value if given."""
    bins = stays.distribution(scorer, as_index=True)
    if bins.empty:
        return None
    marks = []
    for _, tier in release.table("energy_tiers").iterrows() if scorer == "bei" else ():
        low = bins["low"].min() if pd.isna(tier["bei_above"]) else tier["bei_above"]
        high = bins["high"].max() if pd.isna(tier["bei_up_to"]) else tier["bei_up_to"]
        if high > low:
            marks.append((ENERGY_TIERS[tier["energy_tier"]].removesuffix(" energy"), (low + high) / 2, False))
        if pd.notna(tier["bei_up_to"]):
            marks.append(("", high, True))
    cuts = pd.DataFrame(marks, columns=["label", "x", "is_cut"])
    return distributions.histogram(bins, "Index, from 0 (failed) to 1 (intact)", wording.OUTCOME_COLOURS, cuts, stay)


def _outcomes(release: Release) -> Iterator[Block]:
    yield Heading("The index and the outcome")
    if release.stays:
        caption = "Every scored stay under the final fit. The dashed lines divide the energy tiers."
        yield Figure("The index across the cohort", caption, index_distribution(release, release.stays, "bei"))
    if release.cohort("index")["n_stays"] == 0:
        yield not_evaluated(release)
        return
    yield Text(_two_counts(release))
    fifths = release.table("outcome_by_quintile").dropna(subset="quintile").sort_values("quintile")
    fifths["label"] = fifths["quintile"].map({1: "1, lowest index", 2: "2", 3: "3", 4: "4", 5: "5, highest index"})
    caption = f"Each stay is placed by a fit that did not see it. {rate_caption(release)}"
    yield Figure("Outcome by fifth of the index", caption, rate_chart(release, fifths, width=240), is_half=True)
    tiers = release.table("outcome_by_tier").set_index("energy_tier").reindex(list(ENERGY_TIERS))
    tiers["label"] = list(ENERGY_TIERS.values())
    caption = f"Each fit cuts its own training stays into thirds. {rate_caption(release)}"
    yield Figure("Outcome by energy tier", caption, rate_chart(release, tiers, width=240), is_half=True)
    yield _taxonomy(release)
    yield _taxonomy_table(release)


def _two_counts(release: Release) -> str:
    """Why the charts of outcomes count other stays in a tier than the list of patients does."""
    stays = "are new to the frozen model" if release.is_frozen else "are each placed by a fit that did not see them"
    text = f"The rates below are of stays that have a known outcome and {stays}."
    if not release.stays:
        return text
    sizes = release.stays.tier_sizes(), release.table("outcome_by_tier").set_index("energy_tier")["n_stays"].to_dict()
    final, judged = (wording.listed(wording.count(size.get(tier, 0)) for tier in ENERGY_TIERS) for size in sizes)
    fit = "" if release.is_frozen else " with the final fit, which can give a stay another tier or tipping marker"
    return (
        f"{text} So their tiers hold {judged} stays, from very low energy up. The histogram above and “Patients” "
        f"show every scored stay{fit}, and there the tiers hold {final}."
    )


def _taxonomy(release: Release) -> Figure:
    rows = release.table("tipping_taxonomy").sort_values(["is_stable", "event_rate", "n_stays"], ascending=False)
    rows = rows[rows["marker"].notna() | (rows["n_stays"] != 0)]
    rows["label"] = rows["marker"].map(release.name, na_action="ignore").fillna("No tipping marker")
    left_out, rows = rows[~(rows["n_stays"] > 0)], rows[rows["n_stays"] > 0].copy()
    is_stable = rows["is_stable"].fillna(True).astype(bool)
    rows["label"] += is_stable.map({True: "", False: " †"})
    rows["group"] = rows["tier"].map(_CLASSES).astype(object).fillna(_NO_CLASS).where(rows["event_rate"].notna())
    rows["remark"] = [
        f": {wording.number(ratio, '.1f')} × the cohort's" + (f", {tier}" if pd.notna(tier) else "")
        for ratio, tier in zip(rows["ratio_to_cohort"], rows["tier"], strict=True)
    ]
    caption = (
        "A stay's tipping marker pulls its index down most, here in a fit that did not see the stay. The paper's "
        "classes are KILL from a rate of 40%, MODERATE from 25%, NOISE above 20%, and else BENIGN. They ignore the "
        f"cohort's own rate, so read the ratio first. None of it shows a cause. {rate_caption(release)}"
    )
    if not is_stable.all():
        caption += f" † Under {MIN_STABLE_STAYS} stays, so the class may well be chance."
    for p_value in release.table("tipping_test")["p_value"].dropna():
        finding = "differ by more than chance" if p_value < SIGNIFICANCE else "are not shown to differ"
        caption += f" The rates {finding} ({wording.p_clause(p_value)})."
    is_empty = left_out["n_stays"] == 0
    for title, is_listed in (("Tipping no stay", is_empty), (f"Tipping under {MIN_COUNT} patients", ~is_empty)):
        if is_listed.any():
            caption += f" {title}: {wording.listed(left_out.loc[is_listed, 'label'])}."
    return Figure("Outcome by tipping marker", caption, rate_chart(release, rows, _CLASS_COLOURS))


def _taxonomy_table(release: Release) -> Table:
    taxonomy = release.table("tipping_taxonomy").merge(
        release.table("marker_weights")[["marker", "weight"]], how="left"
    )
    taxonomy = taxonomy[taxonomy["marker"].notna() | (taxonomy["n_stays"] != 0)]
    taxonomy = taxonomy.sort_values(["event_rate", "n_stays", "weight"], ascending=False)
    rows = {
        "Tipping marker": taxonomy["marker"].map(release.name, na_action="ignore").fillna("No marker"),
        "Weight": taxonomy["weight"].map(wording.percent),
        "Stays": taxonomy["n_stays"].map(wording.count),
        "Events": taxonomy["n_events"].map(wording.count),
        "Rate (95% CI)": wording.interval_texts(taxonomy.assign(estimate=taxonomy["event_rate"]), ".0%"),
        "Class": taxonomy["tier"].fillna(wording.ABSENT),
    }
    caption = f"A class that rests on under {MIN_STABLE_STAYS} stays may well be chance."
    return Table("The tipping taxonomy", caption, pd.DataFrame(rows), is_folded=True)


def _weights(release: Release) -> Figure:
    rows = release.table("marker_weights").sort_values(["weight", "marker"], ascending=[False, True])
    rows["label"], rows["value"] = rows["marker"].map(release.name), rows["weight"]
    rows["text"] = rows["weight"].map(wording.percent) + [
        "" if pd.isna(rho) else f"  (ρ {wording.number(rho, '+.2f')})" for rho in rows["spearman_rho"]
    ]
    rows["group"] = rows["direction_agrees"].fillna(True).map({True: _AGREES, False: _DISAGREES})
    return Figure(
        "Marker weights",
        "A marker weighs more the more it tells about the outcome in the training stays. ρ is the rank correlation "
        "of its energy with the event, and should be negative.",
        bars(rows, "Share of the index", colours={_AGREES: BLUE, _DISAGREES: VERMILION}, axis_format=".0%", width=480),
    )


def _shaped_curves(release: Release) -> Figure:
    knots = release.table("shaped_curves").merge(release.table("shaped_markers")[["marker", "importance"]])
    knots = knots.sort_values(["importance", "marker", "knot"], ascending=[False, True, True])
    points = knots.assign(panel=knots["marker"].map(release.name_and_unit), x=knots["value"], y=knots["contribution"])
    points, if_more = panels.leading(points)
    ends = "The rarest values are left off" if release.is_shareable else "A curve is level beyond its ends"
    return Figure(
        "The shaped index's curves",
        "What each value adds to the log-odds of the event, most important marker first. Above the dashed line it "
        f"raises the risk. {ends}, and a missing value adds nothing.{if_more}",
        panels.effects(points),
    )


def methods(release: Release) -> Iterator[str]:
    settings = release.settings["index"]
    ends = "minimum and maximum" if settings["scaling"] == "min_max" else "5th and 95th percentiles"
    bins = "by rank" if settings["binning"] == "rank" else "at quantile edges"
    yield (
        "For the Biological Energy Index, each marker was log-transformed unless it can be negative, scaled to 0–1 "
        f"by the training {ends}, and turned so that 1 is intact. A two-sided marker entered as its distance from "
        "the normal range. Weights were the geometric mean of information gain, mutual information and the absolute "
        f"Spearman correlation with the outcome, with the marker cut into fifths {bins} for the first two. The index "
        "is the weighted mean of the observed markers, for stays with at least 60% of the panel; nothing was imputed."
    )
    if "bei_equal" in release.scorers.index:
        yield f"“{release.label('bei_equal')}” gave every marker the same weight."
    if "bei_shaped" in release.scorers.index:
        yield (
            "The shaped index is a ridge-penalised logistic model with a piecewise-linear curve for each marker, in "
            "which a missing value adds nothing."
        )


SECTION = PageSection(blocks, "Index", 10, subject="index", methods=methods, methods_heading="Scores")
