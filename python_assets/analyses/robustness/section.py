"""How far the index's AUROC, tiers and tipping markers depend on each choice of method."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Table
from sepsimart.python_assets.display.charts.rows import intervals
from sepsimart.python_assets.display.charts.style import BLUE, VERMILION
from sepsimart.python_assets.display.common import (
    difference_chart,
    notes,
    rate_caption,
    rate_chart,
)
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import (
    TAXONOMY_TIERS,
    count,
    number,
    percent,
)
from sepsimart.python_assets.verdicts import differences_from

_ON_SAMPLE = "bei_sample"
_MISSING_COLOURS = {"Measured": BLUE, "Missing": VERMILION}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    lines = _variant_notes(release)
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
    yield from _missingness(release)


def _missingness(release: Release) -> Iterator[Figure]:
    groups = release.table("missingness_groups").sort_values(["marker", "is_missing"])
    groups = groups[groups["marker"].isin(groups.loc[groups["is_missing"] & (groups["n_stays"] > 0), "marker"])].copy()
    if groups.empty:
        return
    groups["group"] = groups["is_missing"].map({True: "Missing", False: "Measured"})
    groups["label"] = groups["marker"].map(release.name) + ": " + groups["group"].str.lower()
    everyone, top = (groups[groups["scope"] == scope] for scope in ("all", "top_quintile"))
    yield _index_by_missingness(release, everyone)
    title = "Outcome with and without each marker"
    caption = f"Where the two rates differ, the very measuring of the marker tells of the risk. {rate_caption(release)}"
    yield Figure(title, caption, rate_chart(release, everyone, _MISSING_COLOURS))
    if len(top):
        caption = f"Among the stays whose index looks best, which it may owe to a gap. {rate_caption(release)}"
        yield Figure(f"{title}, in the highest fifth", caption, rate_chart(release, top, _MISSING_COLOURS))


def _index_by_missingness(release: Release, groups: pd.DataFrame) -> Figure:
    tests = release.table("missingness_tests").set_index("marker")["bei_p_value"]
    rows = groups.assign(
        estimate=groups["bei_median"], ci_low=groups["bei_lower_quartile"], ci_high=groups["bei_upper_quartile"]
    )
    p_values = ", " + rows["marker"].map(tests).map(wording.p_clause)
    rows["text"] = wording.interval_texts(rows, ".2f") + p_values.where(rows["is_missing"], "")
    caption = "Medians and quartiles of the out-of-sample index. The p-values are Mann-Whitney's, uncorrected."
    return Figure("The index with and without each marker", caption, intervals(rows, "Index", colours=_MISSING_COLOURS))


def _variants(release: Release) -> pd.DataFrame:
    rows = release.table("robustness_variants")
    is_own_scorer = rows["scorer"].isin(release.of_kind("twin"))
    return rows.assign(label=rows["label"].mask(is_own_scorer, rows["scorer"].map(release.scorers["label"])))


def _stability(release: Release) -> Table:
    shares = {
        "share_tipping_marker_changed": "Another tipping marker",
        "share_energy_tier_changed": "Another energy tier",
        "share_taxonomy_tier_changed": "Another taxonomy tier",
    }
    by_variant = release.table("robustness_stability").groupby("variant")[list(shares)]
    means = by_variant.mean().where(by_variant.count().eq(by_variant.size(), axis=0))
    variants = _variants(release)[["variant", "label"]]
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


def _variant_notes(release: Release) -> list[str]:
    """What sets any variant apart, such as a sample of the patients, or why it did not run."""
    rows = _variants(release).set_index("label")
    is_on_folds = rows["variant"] != "leave_one_out"
    return [
        *wording.note_sentences(rows.loc[is_on_folds, "note"], "Every cross-validated variant"),
        *wording.note_sentences(rows.loc[~is_on_folds, "note"]),
    ]


def methods(release: Release) -> Iterator[str]:
    variants = _variants(release).dropna(subset="scorer")
    if len(variants):
        is_omission = variants["variant"].str.startswith("without:")
        names = [
            *variants.loc[~is_omission, "label"],
            *["the index without each marker in turn"] * bool(is_omission.any()),
        ]
        yield " ".join([f"These variants tested the index's robustness: {'; '.join(names)}.", *_variant_notes(release)])


SECTION = PageSection(blocks, "Index", 12, heading="Robustness", subject="robustness analysis", methods=methods)
