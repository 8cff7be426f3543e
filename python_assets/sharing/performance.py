"""Rules for the metrics and comparisons, whole and by subgroup."""

import re

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.sharing.cells import MIN_COUNT, grain, has_enough, has_small, round_to
from sepsimart.python_assets.sharing.sheet import Rule, Sharing, Sheet

INTERVAL = "estimate ci_low ci_high"
CELLS = ["n_true_positive", "n_false_negative", "n_false_positive", "n_true_negative"]
SCORED = ["scorer", "validation"]
# Any other metric is taken to be a ratio of the confusion matrix's cells.
OVER_ALL_STAYS = ("auroc", "auprc", "brier", "calibration_", "hosmer_lemeshow_")
DIFFERENCE = "auroc_a auroc_b auroc_difference ci_low ci_high z p_value p_holm"
_THIRD = re.compile(r"(?:(?<=^above )|(?<=up to ))-?[0-9.]+(?:e[+-]?[0-9]+)?(?=,|$)")


def confusion_matrices(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    totals = pd.DataFrame({"n_stays": rows[CELLS].sum(axis=1), "n_events": rows[CELLS[:2]].sum(axis=1)})
    sheet.show("scorer validation")
    sheet.show(" ".join(CELLS), sharing.ledger.shows_events(totals) & ~has_small(rows[CELLS]))
    _note_alerts(rows[~has_small(rows[CELLS])], sharing)


def _note_alerts(matrices: pd.DataFrame, sharing: Sharing) -> None:
    """Where one threshold made the alerts, strata by the same index or marker could be subtracted from them."""
    directions = sharing.read("markers").set_index("marker")["direction"].add_prefix("marker:").to_dict()
    on_curve = matrices.merge(sharing.read("curve_points"), on=[*SCORED, "n_true_positive", "n_false_positive"])
    by_marker = on_curve[on_curve["scorer"].isin(directions)]
    by_one_fit = matrices[matrices["validation"].isin(["holdout", "external"])]
    for rows in (by_marker, by_one_fit):
        for scorer, (caught, missed, false, true) in zip(rows["scorer"], rows[CELLS].to_numpy(), strict=True):
            below = (missed, true) if directions.get(scorer) == "high_is_bad" else (caught, false)
            sharing.ledger.note_cut(scorer, (caught + missed, false + true), below)


def metrics(sheet: Sheet, sharing: Sharing) -> None:
    sheet.show("scorer validation metric ci_method")
    _show_estimates(sheet, sheet.show_counts(sharing.ledger), _has_safe_matrix(sheet.rows, sharing))


def _has_safe_matrix(rows: pd.DataFrame, sharing: Sharing) -> Flags:
    cells = rows[SCORED].merge(sharing.read("confusion_matrices"), how="left", on=SCORED)[CELLS]
    return np.asarray(~has_small(cells) & ~has_small(_implied_cells(rows, SCORED)))


def _implied_cells(rows: pd.DataFrame, keys: list[str]) -> Floats:
    """For each row, the confusion matrix that sensitivity and specificity give away."""
    rates = [
        rows[keys].merge(rows.loc[rows["metric"] == metric, [*keys, "estimate"]], how="left")["estimate"].to_numpy()
        for metric in ("sensitivity", "specificity")
    ]
    sizes = [rows["n_events"].to_numpy(), (rows["n_stays"] - rows["n_events"]).to_numpy()]
    cells = [size * share for size, rate in zip(sizes, rates, strict=True) for share in (rate, 1 - rate)]
    return np.round(np.column_stack(cells), 6)


def _show_estimates(sheet: Sheet, is_counted: Flags, has_safe_cells: Flags) -> None:
    rows = sheet.rows
    is_ratio = ~rows["metric"].str.startswith(OVER_ALL_STAYS).to_numpy(dtype=bool)
    is_shown = has_enough(rows["n_stays"], rows["n_events"]) & (~is_ratio | has_safe_cells)
    is_coarse = is_shown & is_ratio & ~is_counted & rows["estimate"].notna().to_numpy()
    step = grain(np.minimum(rows["n_events"], rows["n_stays"] - rows["n_events"]))
    step = np.where(rows["metric"] == "alerts_per_100", 100 * step, step)
    for name in INTERVAL.split():
        rows[name] = np.where(is_coarse, round_to(rows[name], step), rows[name])
    coarse_notes = [f"rounded to {size:g}, since its counts are suppressed" for size in step]
    rows["note"] = np.where(is_coarse, coarse_notes, rows["note"].astype(object))
    sheet.show_rounded(INTERVAL, is_shown)
    sheet.show_note(is_shown | (rows["n_stays"] == 0))


def metric_history(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    is_safe = has_enough(rows["n_stays"], rows["n_events"]) & rows["metric"].str.startswith(OVER_ALL_STAYS)
    sheet.show("release_id scorer validation metric")
    sheet.show_counts(sharing.ledger)
    sheet.show_rounded(INTERVAL, is_safe)


def comparing(keys: str, statistics: str) -> Rule:
    """The rule for statistics that compare events with non-events, in a table that counts both."""

    def rule(sheet: Sheet, sharing: Sharing) -> None:
        is_enough = has_enough(sheet.rows["n_stays"], sheet.rows["n_events"])
        sheet.show(keys)
        sheet.show_counts(sharing.ledger)
        sheet.show_rounded(statistics, is_enough)
        if "note" in sheet.rows:
            sheet.show_note(is_enough | (sheet.rows["n_stays"] == 0))

    return rule


def repeating_metrics(keys: str, validation: str | None = None) -> Rule:
    """The rule for a wide table whose columns repeat `metrics`: it takes their shareable values."""

    def rule(sheet: Sheet, sharing: Sharing) -> None:
        rows, shared = sheet.rows, sharing.shared["metrics"]
        scored = (rows.assign(validation=validation) if validation else rows)[SCORED]
        sheet.show(keys)
        sheet.show_counts(sharing.ledger)
        for metric, part in shared.groupby("metric"):
            values = scored.merge(part, how="left", on=SCORED)
            for name, source in zip((metric, f"{metric}_ci_low", f"{metric}_ci_high"), INTERVAL.split(), strict=True):
                if name in rows:
                    sheet.flag(rows[name].notna() & values[source].isna())
                    rows[name] = values[source]
                    sheet.show(str(name))

    return rule


def subgroup_metrics(sheet: Sheet, sharing: Sharing) -> None:
    # The largest sets go first, so that theirs are the counts that are shown.
    rows, keys = sheet.rows, ["covariate", *SCORED]
    sizes = rows[rows["metric"] == "auroc"].sort_values("level_order").assign(stays=False, events=False)
    for (covariate, *_), part in sorted(sizes.groupby(keys), key=lambda item: -item[1]["n_stays"].sum()):
        topics = [(covariate, level) for level in part["level"]]
        sizes.loc[part.index, "stays"], sizes.loc[part.index, "events"] = sharing.ledger.partition(part, topics)
    levels = [*keys, "level_order"]
    shown = rows[levels].merge(sizes[[*levels, "stays", "events"]], how="left", on=levels)
    # The levels' matrices add up to the whole one, so a covariate's are shown together or not at all.
    is_thin = ~shown["events"] | has_small(_implied_cells(rows, levels))
    is_thin |= (rows["n_stays"] > 0) & ~has_enough(rows["n_stays"], rows["n_events"])
    has_safe_cells = ~is_thin.groupby([rows[key] for key in keys]).transform("any").to_numpy(dtype=bool)
    is_kept = _keep_common_levels(sheet, sharing)
    is_counted = shown["events"].to_numpy(dtype=bool)[is_kept]
    sheet.show("scorer validation metric ci_method")
    sheet.show("n_stays", shown["stays"][is_kept])
    sheet.show("n_events", is_counted)
    _show_estimates(sheet, is_counted, has_safe_cells[is_kept])


def subgroup_comparisons(sheet: Sheet, sharing: Sharing) -> None:
    _keep_common_levels(sheet, sharing)
    rows, keys = sheet.rows, ["covariate", "level_order", "validation", "n_stays", "n_events"]
    counted = sharing.shared["subgroup_metrics"][keys].dropna().drop_duplicates()
    is_enough = has_enough(rows["n_stays"], rows["n_events"])
    known = set(counted.itertuples(index=False, name=None))
    sheet.show("scorer_a scorer_b validation family")
    sheet.show("n_stays n_events", [row in known for row in rows[keys].itertuples(index=False, name=None)])
    sheet.show_rounded(DIFFERENCE, is_enough)
    sheet.show_note(is_enough)


def _keep_common_levels(sheet: Sheet, sharing: Sharing) -> Flags:
    """Drops the rows of rare levels, and rounds the cut points in the names of a number's thirds."""
    rows, keys = sheet.rows, ["covariate", "level_order"]
    largest = sharing.read("subgroup_metrics").groupby(keys, as_index=False)["n_stays"].max()
    is_kept = (rows[keys].merge(largest, how="left", on=keys)["n_stays"] >= MIN_COUNT).to_numpy()
    levels = rows["level"].astype(object)
    rounded = {
        name: _THIRD.sub(lambda cut: f"{float(f'{float(cut[0]):.3g}'):g}", name) for name in levels.dropna().unique()
    }
    sheet.replace(rows.assign(level=np.array([rounded.get(name) for name in levels], dtype=object))[is_kept])
    sheet.show("covariate level level_order")
    return is_kept
