"""The index paper's further analyses: kinetics, robustness, and the baselines with their ablations."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Figure, Heading, Table, Text
from sepsimart.python_assets.display.charts import distributions, panels
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.charts.style import BLUE, VERMILION
from sepsimart.python_assets.display.common import (
    auroc_chart,
    difference_chart,
    notes,
    rate_caption,
    rate_chart,
    turn_on,
)
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import (
    OUTCOME_COLOURS,
    OUTCOMES,
    TAXONOMY_TIERS,
    count,
    measure,
    number,
    percent,
)
from sepsimart.python_assets.verdicts import differences_from

_ON_SAMPLE = "bei_sample"


def blocks(release: Release) -> Iterator[Block]:
    for analysis, heading, what, part in (
        ("kinetics", "Kinetics", "later marker values", _kinetics),
        ("robustness", "Robustness", "robustness analysis", _robustness),
        ("baselines", "Baselines and ablation", "baselines or ablations", _baselines),
    ):
        yield Heading(heading)
        yield from part(release) if release.ran(analysis) else [turn_on(release, analysis, what)]


def _kinetics(release: Release) -> Iterator[Block]:
    table, lacking = release.table("kinetics"), release.table("kinetics_missing")
    if (table["n_stays"] == 0).all():
        yield Text("No stay has both a baseline and a later value.")
        return
    later = f"Day {measure(lacking['day'].max())}"
    by_outcome = table[table["stay_group"] != "all"]
    points = pd.concat(
        by_outcome.assign(
            panel=by_outcome["marker"].map(release.name_and_unit),
            series=by_outcome["stay_group"].map(OUTCOMES),
            time=time,
            y=by_outcome[f"{prefix}_median"],
            low=by_outcome[f"{prefix}_q1"],
            high=by_outcome[f"{prefix}_q3"],
        )
        for prefix, time in (("baseline", "Baseline"), ("later", later))
    )
    caption = "Medians and quartiles, in the stays that have both values."
    for _, row in lacking[lacking["marker"].isna() & (lacking["n_missing"] > 0)].iterrows():
        caption += f" {count(row['n_missing'])} stays have no later value"
        early = row["n_event_before"]
        caption += f"; {count(early)} of them had the event before that day." if pd.notna(early) else "."
    yield Figure(f"Markers at baseline and on {later.lower()}", caption, panels.changes(points, OUTCOME_COLOURS))
    rows = {
        "Marker": table["marker"].map(release.name_and_unit),
        "Stays": table["stay_group"].map({**OUTCOMES, "all": "All"}),
        "n": table["n_stays"].map(count),
        "Median change": table["change_median"].map(measure),
        "p": table["p_value"].map(wording.p_value),
    }
    yield Table("Change within stays", "Wilcoxon's signed-rank test, uncorrected.", pd.DataFrame(rows), is_folded=True)


def _robustness(release: Release) -> Iterator[Block]:
    lines = release.variant_notes()
    comparisons = release.table("comparisons", validation="cv", family="sensitivity")
    rows = differences_from("bei", comparisons)
    if _ON_SAMPLE in release.scorers.index:
        lines.append(
            f"“{release.label(_ON_SAMPLE)}” is set against the index on all stays, which shows what sampling alone "
            "changes. Every other variant is set against the index on the sample."
        )
        rows = pd.concat([rows, differences_from(_ON_SAMPLE, comparisons).drop(index="bei", errors="ignore")])
    yield from notes(lines)
    rows["label"] = rows.index.map(release.label)
    rows["place"] = [(scorer != _ON_SAMPLE) + scorer.startswith("bei_without:") for scorer in rows.index]
    caption = (
        "Each variant is cross-validated, and compared with the index on the stays that both scored. Left of the line, "
        "the variant is worse than the index. The p-values are corrected by Holm's method."
    )
    for estimate in release.table("metrics", scorer="bei", validation="loo", metric="auroc")["estimate"].dropna():
        caption += f" Leaving out one patient at a time gives the index an AUROC of {number(estimate)}."
    chart = difference_chart(rows.sort_values(["place", "auroc_difference"]), "AUROC less the index's")
    yield Figure("How much the AUROC depends on each choice", caption, chart)
    yield _stability(release)
    if not release.is_shareable:
        yield _taxonomy_by_variant(release)
    groups = release.table("missingness_groups", scope="all")
    lacked = groups.loc[groups["is_missing"] & (groups["n_stays"] > 0), "marker"]
    groups = groups[groups["marker"].isin(lacked)].sort_values(["marker", "is_missing"])
    if len(groups):
        groups["group"] = groups["is_missing"].map({True: "Missing", False: "Measured"})
        groups["label"] = groups["marker"].map(release.name) + ": " + groups["group"].str.lower()
        yield Figure(
            "Outcome with and without each marker",
            f"Where the two rates differ, the very measuring of the marker tells of the risk. {rate_caption(release)}",
            rate_chart(release, groups, {"Measured": BLUE, "Missing": VERMILION}),
        )


def _stability(release: Release) -> Table:
    shares = {
        "share_tipping_marker_changed": "Another tipping marker",
        "share_energy_tier_changed": "Another energy tier",
        "share_taxonomy_tier_changed": "Another taxonomy tier",
    }
    by_variant = release.table("robustness_stability").groupby("variant")[list(shares)]
    means = by_variant.mean().where(by_variant.count().eq(by_variant.size(), axis=0))
    variants = release.table("robustness_variants")[["variant", "label"]]
    rows = variants.merge(means.map(percent).reset_index()).drop(columns="variant")
    caption = "The share of stays that a variant reads differently from the index. Imputations are averaged."
    return Table(
        "How often a stay's reading changes", caption, rows.rename(columns={"label": "Variant", **shares}), True
    )


def _taxonomy_by_variant(release: Release) -> Table:
    if _ON_SAMPLE in release.scorers.index:
        header, taxonomy = release.label(_ON_SAMPLE), release.table("robustness_taxonomy", variant="sample")
    else:
        header, taxonomy = "The index", release.table("tipping_taxonomy")
    taxonomy = taxonomy.dropna(subset=["marker", "event_rate"]).set_index("marker")
    variants = release.table("robustness_taxonomy").dropna(subset="marker")
    complete = variants[variants["variant"] == "complete_case"].set_index("marker").reindex(taxonomy.index)
    imputed = variants[variants["variant"] == "imputed"]
    lines = []
    for marker, row in taxonomy.iterrows():
        tiers = imputed.loc[imputed["marker"] == marker, "tier"].map(TAXONOMY_TIERS).value_counts()
        lines.append(
            {
                "Tipping marker": release.name(str(marker)),
                header: _tier_text(row),
                "Complete cases": _tier_text(complete.loc[[marker]].iloc[0]),
                "Imputations in each tier": "; ".join(f"{tier}: {n}" for tier, n in tiers.items()) or wording.ABSENT,
            }
        )
    caption = "Each marker's tier and event rate, as missing values are handled in other ways."
    return Table("The taxonomy under missing values", caption, pd.DataFrame(lines), is_folded=True)


def _tier_text(row: "pd.Series[float]") -> str:
    if pd.isna(row["event_rate"]):
        return wording.ABSENT
    return f"{TAXONOMY_TIERS[str(row['tier'])]}, {percent(row['event_rate'])} of {count(row['n_stays'])}"


def _baselines(release: Release) -> Iterator[Block]:
    yield from notes(release.baseline_notes())
    aurocs = release.aurocs("cv")
    shown = aurocs[(aurocs["kind"] == "baseline") | (aurocs["scorer"] == "bei")]
    yield Figure(
        "The index beside classifiers, signatures and ablation sets",
        "In cross-validation on the training stays. Lines are 95% intervals.",
        auroc_chart(release, shown.sort_values("estimate", ascending=False)),
    )
    yield _baseline_inputs(release, shown)
    rows = release.table("baseline_importance").sort_values(["importance_rank", "marker"])
    rows = rows.assign(label=rows["marker"].map(release.name), value=rows["mean_abs_shap"])
    yield Figure(
        "What the random forest relies on",
        "How far each marker moves the forest's vote, on average.",
        bars(rows.assign(text=rows["value"].map(number)), "Mean absolute SHAP value", width=480),
    )
    for marker, bands in release.table("cut_point_bands").sort_values("band").groupby("marker"):
        chart = rate_chart(release, bands, width=240)
        title = f"Outcome by band of {release.name_and_unit(str(marker))}"
        yield Figure(title, rate_caption(release), chart, is_half=True)
    yield from _pairs(release)


def _baseline_inputs(release: Release, aurocs: pd.DataFrame) -> Table:
    inputs = release.table("baseline_inputs").groupby("scorer")["variable"].agg(list)
    rows = aurocs[aurocs["scorer"].isin(inputs.index)]
    table = {
        "Baseline": rows["label"],
        "Inputs": [
            "The panel" if set(names) == set(release.markers.index) else wording.listed(map(release.name, names))
            for names in inputs[rows["scorer"]]
        ],
        "Stays judged": rows["n_stays"].map(count),
    }
    return Table("What each baseline was given", "A missing value takes the training median.", pd.DataFrame(table))


def _pairs(release: Release) -> Iterator[Block]:
    pairs = release.table("marker_pairs")
    for first, second in zip(pairs["marker_a"], pairs["marker_b"], strict=True):
        if release.stays:
            points = release.stays.pair_sample(first, second)
            chart = distributions.scatter(
                points, release.name_and_unit(first), release.name_and_unit(second), OUTCOME_COLOURS
            )
            title = f"{release.name(first)} and {release.name(second)}"
            yield Figure(title, f"{len(points):,} stays that have both.", chart, is_half=True)
    if len(pairs):
        names = pairs["marker_a"].map(release.name) + " and " + pairs["marker_b"].map(release.name)
        rows = {
            "Pair": names,
            "Spearman's ρ": [number(rho, "+.2f") for rho in pairs["spearman_rho"]],
            "AUROC of the first": pairs["auroc_a"].map(number),
            "Of the second": pairs["auroc_b"].map(number),
            "Of both": pairs["auroc_together"].map(number),
        }
        remarks = wording.note_sentences(pairs["note"].set_axis(names), "Every pair")
        caption = " ".join(["Both together are a cross-validated logistic regression.", *remarks])
        yield Table("Marker pairs", caption, pd.DataFrame(rows))
