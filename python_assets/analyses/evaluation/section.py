"""How well each score ranks, how true its probabilities are, and whether acting on it would help."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.analyses.evaluation.comparison_tables import comparison_tables
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Figure, Heading, Table, Text
from sepsimart.python_assets.display.charts import curves
from sepsimart.python_assets.display.charts.rows import intervals
from sepsimart.python_assets.display.common import auroc_chart, difference_chart, not_evaluated, notes
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import VALIDATIONS, count, interval_texts
from sepsimart.python_assets.suppression.counts import MIN_COUNT
from sepsimart.python_assets.verdicts import differences_from

_MOST_LINES = 6
_RANKING = {"auroc": "AUROC", "auprc": "AUPRC", "brier": "Brier score", "calibration_slope": "Calibration slope"}
_ALERTS = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    if not release.validations:
        yield not_evaluated(release)
        return
    validation = choices.one("Evaluated", {name: VALIDATIONS[name].capitalize() for name in release.validations})
    aurocs = release.aurocs(validation).dropna(subset="estimate")
    reference = release.reference(validation)
    fitted = list(aurocs.loc[aurocs["kind"].isin(["index", "learner"]), "scorer"])
    default = [scorer for scorer in fitted if scorer != "bei_equal"][:_MOST_LINES] + ([reference] if reference else [])
    chosen = choices.several("Scores to draw", release.labels(aurocs["scorer"]), default)
    yield Heading(f"Discrimination, calibration and usefulness, {VALIDATIONS[validation]}")
    if release.is_shareable:
        yield Text(
            f"These curves come from rounded counts, and have no point with under {MIN_COUNT} patients among its true "
            "or its false alerts. So a ROC curve starts with a straight line, and a decision curve can end early."
        )
    yield from notes(_notes_on(release, chosen))
    yield from _curves(release, validation, chosen)
    comparators = aurocs.loc[aurocs["kind"] == "comparator", "scorer"]
    tabled = list(dict.fromkeys([*fitted, *comparators, *chosen]))
    yield _metrics(release, validation, tabled, _RANKING | {"calibration_in_the_large": "In the large"})
    yield _metrics(release, validation, tabled, _ALERTS)
    yield Heading("Comparisons")
    if reference and fitted:
        others = aurocs.loc[aurocs["kind"] != "twin", "scorer"]
        against = choices.one("Compare with", release.labels([reference, *others]))
        yield from notes(_notes_on(release, [against]))
        rows = differences_from(against, release.table("comparisons", validation=validation))
        rows = rows[rows.index.isin(fitted)].sort_values("auroc_difference", ascending=False)
        yield Figure(
            f"Each score against {release.label(against)}",
            "DeLong's paired test, on the stays that both scored. Lines are uncorrected 95% intervals. The p-values, "
            "and so the colours, are corrected for the number of comparisons by Holm's method.",
            difference_chart(rows.assign(label=rows.index.map(release.label)), "Difference in AUROC"),
        )
    shown = aurocs[aurocs["kind"].isin(["index", "learner", "comparator", "marker"])]
    yield Figure(
        "The scores beside each single marker",
        "A marker below 0.5 runs against its declared direction. Each row rests on the stays that have it.",
        auroc_chart(release, shown.sort_values("estimate", ascending=False)),
    )
    varies_a_learner = aurocs["scorer"].map(release.scorers["twin_of"]).isin(release.of_kind("learner"))
    if variants := list(aurocs.loc[varies_a_learner, "scorer"]):
        yield _sensitivity(release, validation, variants)
    yield from comparison_tables(release, validation)
    yield Heading("Subgroups")
    yield from _subgroups(release, validation, chosen, choices)


def _notes_on(release: Release, scorers: list[str]) -> list[str]:
    """The notes on these scorers, such as that one was evaluated on a sample."""
    rows = pd.concat(release.table(name)[["scorer", "note"]] for name in ("baseline_models", "robustness_variants"))
    rows = rows[rows["scorer"].isin(scorers)]
    return wording.note_sentences(rows.set_index(rows["scorer"].map(release.label))["note"])


def _curves(release: Release, validation: str, chosen: list[str]) -> Iterator[Figure]:
    def lines(table: str, order: str) -> pd.DataFrame:
        return _series(release, release.table(table, validation=validation), chosen, order)

    colours, points = release.colours(chosen), lines("curve_points", "point")
    if release.is_shareable:
        # With no point between no event and all of them, a good score would be drawn as chance.
        is_inside = points["sensitivity"].between(0, 1, inclusive="neither")
        points = points[points["scorer"].isin(points.loc[is_inside, "scorer"])]
    # With an alert for every stay, precision is the event rate.
    rate = float(points.loc[(points["false_positive_rate"] == 1) & (points["sensitivity"] == 1), "ppv"][:1].max())
    recalibrated = _recalibrated(release, chosen)
    yield Figure(
        "ROC curves", "Nearer the top left is better. The diagonal is chance.", curves.roc(points, colours), True
    )
    yield Figure(
        "Precision and recall",
        "Higher is better. The dashed line is the event rate.",
        curves.precision_recall(points, colours, rate, is_stepped=not release.is_shareable),
        is_half=True,
    )
    yield Figure(
        "Calibration",
        "On the diagonal, predicted risks come true. Each dot is a group of stays, with its 95% interval."
        + recalibrated,
        curves.calibration(lines("calibration_bins", "bin"), colours),
        is_half=True,
    )
    yield Figure(
        "Decision curves",
        "A score helps where its line is above both grey ones. Risks from 20% to 40% are shaded." + recalibrated,
        curves.decision(lines("decision_curves", "threshold"), colours),
        is_half=True,
    )


def _recalibrated(release: Release, scorers: list[str]) -> str:
    """A sentence, with a leading space, naming the scores whose probabilities were fitted here; empty if there are
    none.
    """
    rows = release.scorers.loc[scorers]
    names = rows.loc[
        rows["kind"].isin(["comparator", "marker"]) & (rows["probability_source"] == "logistic_map"), "label"
    ]
    return f" Probabilities for {wording.listed(names)} were fitted to the training stays." if len(names) else ""


def _series(release: Release, rows: pd.DataFrame, chosen: list[str], order: str) -> pd.DataFrame:
    series = pd.DataFrame({"scorer": chosen, "series": map(release.label, chosen), "place": range(len(chosen))})
    return series.astype({"scorer": object}).merge(rows).sort_values(["place", order])


def _metrics(release: Release, validation: str, scorers: list[str], headers: dict[str, str]) -> Table:
    metrics = release.table("metrics", validation=validation)
    is_fine = metrics["metric"].isin(["auroc", "auprc", "brier"])
    metrics["text"] = interval_texts(metrics).where(is_fine, interval_texts(metrics, ".2f"))
    metrics["text"] = [text.replace(" to ", "\u00a0to\u00a0") for text in metrics["text"]]
    cells = metrics.pivot(index="scorer", columns="metric", values="text").reindex(index=scorers, columns=list(headers))
    rows = cells.fillna(wording.ABSENT).rename(columns=headers)
    is_blank = (rows == wording.ABSENT).all(axis=None)
    rows.insert(0, "Score", [release.label(scorer) for scorer in scorers])
    if "auroc" not in headers:
        caption = "Youden's threshold, from training stays. With 95% intervals."
        return Table("At the alert threshold", caption, rows[:0] if is_blank else rows)
    sizes = metrics[metrics["metric"] == "auroc"].set_index("scorer")
    rows.insert(1, "Stays", sizes["n_stays"].reindex(scorers).map(count))
    rows.insert(2, "Events", sizes["n_events"].reindex(scorers).map(count))
    caption = (
        f"{VALIDATIONS[validation].capitalize()}, with 95% intervals. "
        "A lower Brier score is better. Ideally the slope is 1, and calibration in the large 0."
    )
    return Table("Performance", caption + _recalibrated(release, scorers), rows)


def _sensitivity(release: Release, validation: str, variants: list[str]) -> Figure:
    rows = release.table("comparisons", validation=validation, family="sensitivity")
    rows = rows[rows["scorer_b"].isin(variants)].sort_values("scorer_b")
    return Figure(
        "Each model against its sensitivity analyses",
        "Right of the line, the main model beats the variant named. The p-values are corrected by Holm's method.",
        difference_chart(rows.assign(label=rows["scorer_b"].map(release.label)), "Difference in AUROC"),
    )


def _subgroups(release: Release, validation: str, chosen: list[str], choices: Choices) -> Iterator[Block]:
    def levels(table: str, **equal_to: str) -> pd.DataFrame:
        rows = release.table(table, validation=validation, **equal_to)
        names = rows["covariate"].map(release.name_and_unit)
        return rows.assign(subgroup=names + ": " + rows["level"].fillna("not recorded"))

    rows = _series(release, levels("subgroup_metrics", metric="auroc"), chosen, "level_order")
    if not release.settings["subgroups"]:
        yield Callout("This release has no subgroups.", ["List covariates under “subgroups” in the study file."], "off")
        return
    rows = rows.sort_values(["covariate", "level_order", "place"])
    rows["label"] = rows["subgroup"].where(~rows.duplicated(["covariate", "level_order"]), "")
    rows["text"] = (
        interval_texts(rows) + [f", {count(n)} stays" if pd.notna(n) else "" for n in rows["n_stays"]]
    ).where(rows["estimate"].notna(), "too few events or non-events")
    yield Figure(
        "AUROC within each subgroup",
        "Nothing is refitted within a subgroup. Lines are 95% intervals.",
        intervals(rows.assign(group=rows["series"]), "AUROC", reference=0.5, colours=release.colours(chosen)),
    )
    calibrated = set(levels("subgroup_calibration_bins")["scorer"])
    options = release.labels(scorer for scorer in chosen if scorer in calibrated)
    if not options:
        return
    scorer = choices.one("Score to draw by subgroup", options)
    for covariate, bins in levels("subgroup_calibration_bins", scorer=scorer).groupby("covariate"):
        bins = bins.assign(series=bins["subgroup"]).sort_values(["level_order", "bin"])
        colours = curves.series_colours(list(bins["series"].unique()))
        points = levels("subgroup_decision_curves", scorer=scorer, covariate=str(covariate))
        points = points.assign(series=points["subgroup"]).sort_values(["level_order", "threshold"])
        name = release.name(str(covariate))
        caption = f"{release.label(scorer)}.{_recalibrated(release, [scorer])}"
        yield Figure(f"Calibration by {name}", caption, curves.calibration(bins, colours), is_half=True)
        chart = curves.decision(
            points, curves.series_colours(list(points["series"].unique())) | colours, treat_all=False
        )
        yield Figure(f"Decision curves by {name}", caption, chart, is_half=True)


SECTION = PageSection(blocks, "Validation", 20)
