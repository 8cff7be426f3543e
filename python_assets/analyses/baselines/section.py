"""The index beside classifiers, named sets of markers, pairs and cut points."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Table
from sepsimart.python_assets.display.charts import distributions
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.common import (
    auroc_chart,
    notes,
    rate_caption,
    rate_chart,
)
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import (
    OUTCOME_COLOURS,
    count,
    number,
)


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    yield from notes(_baseline_notes(release))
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
    if len(cuts := release.table("cut_point_aurocs").sort_values(["marker", "cut_point"])):
        yield _cut_points(release, cuts)
    yield from _pairs(release)


def _cut_points(release: Release, cuts: pd.DataFrame) -> Table:
    sides = cuts["bad_side"].map({"at_or_below": "up to ", "above": "over "})
    rows = {
        "Marker": cuts["marker"].map(release.name_and_unit),
        "Bad when": sides + cuts["cut_point"].map(wording.measure),
        "AUROC of the cut": wording.interval_texts(cuts.assign(estimate=cuts["auroc"])),
        "Of the uncut marker": cuts["marker_auroc"].map(number),
        "p": cuts["p_value"].map(wording.p_value),
    }
    caption = "With 95% intervals. The p-values are DeLong's, uncorrected."
    return Table("Cut points", caption, pd.DataFrame(rows), is_folded=True)


def _baseline_inputs(release: Release, aurocs: pd.DataFrame) -> Table:
    inputs = release.table("baseline_inputs").groupby("scorer")["variable"].agg(list)
    rows = aurocs[aurocs["scorer"].isin(inputs.index)]
    table = {
        "Baseline": rows["label"],
        "Inputs": [
            "The panel" if set(names) == set(release.markers.index) else wording.listed(map(release.name, names))
            for names in inputs[rows["scorer"]]
        ],
        "Stays evaluated": rows["n_stays"].map(count),
    }
    return Table("What each baseline was given", "A missing value takes the training median.", pd.DataFrame(table))


def _pairs(release: Release) -> Iterator[Block]:
    pairs = release.table("marker_pairs")
    for first, second in zip(pairs["marker_a"], pairs["marker_b"], strict=True):
        if release.stays:
            points = release.stays.pair_sample(first, second).assign(first=first, second=second)
            points = release.in_display_units(release.in_display_units(points, "first", "x"), "second", "y")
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


def _baseline_notes(release: Release) -> list[str]:
    rows = release.table("baseline_models")
    return wording.note_sentences(rows.set_index(rows["scorer"].map(release.label))["note"], "Every baseline")


def methods(release: Release) -> Iterator[str]:
    if baselines := release.of_kind("baseline"):
        text = (
            "These baselines were cross-validated, with missing values filled by the training median: "
            f"{'; '.join(map(release.label, baselines))}. Random forests balanced the classes."
        )
        yield " ".join([text, *_baseline_notes(release)])


SECTION = PageSection(
    blocks, "Index", 13, heading="Baselines and ablation", subject="baselines or ablations", methods=methods
)
