"""Rules for the tables of frozen models, drift and calendar periods."""

import numpy as np

from sepsimart.python_assets.sharing.cells import MIN_COUNT, blurred, has_enough, is_small
from sepsimart.python_assets.sharing.ledger import groups_of
from sepsimart.python_assets.sharing.sheet import Sharing, Sheet


def frozen_model(sheet: Sheet, sharing: Sharing) -> None:
    # A cohort that keeps growing holds the one that the model was fitted on.
    stays, events = sharing.ledger.admit("releases", *groups_of(sheet.rows))
    sheet.show("model_id study release_id sepsimart_version outcome_name horizon_days")
    sheet.show("n_stays", stays)
    sheet.show("n_events", events)


def frozen_inputs(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    # A note can list a category's levels, in brackets.
    rows["note"] = [note and note.partition(" (")[0] for note in rows["note"].replace(np.nan, None)]
    sheet.show("name role is_mapped note")
    sheet.show("n_observed", rows["n_observed"] == 0)


def drift(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    size, is_rate = rows[["n_training", "n_stays"]].min(axis=1), rows["statistic"] != "psi"
    for name in ("value", "training_level", "current_level"):
        rows[name] = np.where(is_rate, blurred(rows[name], size), rows[name])
    sheet.flag(is_rate)
    sheet.show("kind name statistic drifted note")
    sheet.show_rounded("value training_level current_level", size >= MIN_COUNT)
    # With both totals known, the exact test of a few missing values tells how few.
    sheet.show_rounded("p_value p_holm", (size >= MIN_COUNT) & ~is_rate)


def drift_bins(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    totals = rows.groupby(["kind", "name"])[["n_training", "n_stays"]].transform("sum")
    rows["training_share"] = blurred(rows["training_share"], totals["n_training"])
    rows["share"] = blurred(rows["share"], totals["n_stays"])
    sheet.flag(True)
    sheet.show("kind name bin training_share share")
    sheet.show_rounded("value_above value_up_to")


def period_metrics(sheet: Sheet, sharing: Sharing) -> None:
    keys = ["scorer", "validation", "period_start"]
    sizes = sheet.rows.drop_duplicates(keys).sort_values(keys).assign(stays=False, events=False)
    for _, part in sorted(sizes.groupby(keys[:2]), key=lambda item: -item[1]["n_stays"].sum()):
        topics = [("period", start) for start in part["period_start"]]
        sizes.loc[part.index, "stays"], sizes.loc[part.index, "events"] = sharing.ledger.partition(part, topics)
    # That a period is listed at all says when somebody was admitted.
    sheet.replace(sheet.rows[sheet.rows["n_stays"] >= MIN_COUNT])
    rows = sheet.rows
    shown = rows[keys].merge(sizes, how="left", on=keys)
    is_safe = np.where(rows["metric"] == "event_rate", shown["events"], has_enough(rows["n_stays"], rows["n_events"]))
    sheet.show("scorer validation period period_start metric ci_method")
    sheet.show("n_stays", shown["stays"])
    sheet.show("n_events", shown["events"])
    sheet.show_rounded("estimate ci_low ci_high", is_safe)
    sheet.show_note(is_safe)


def recalibration(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    is_enough = ~is_small(rows["n_events"]) & ~is_small(rows["n_stays"] - rows["n_events"])
    sheet.show("scorer method")
    sheet.show("event_rate", sheet.show_counts(sharing.ledger))
    sheet.show("intercept slope is_recommended", is_enough)
    sheet.show_rounded("mean_probability brier_before brier_after", is_enough)
    sheet.show_note(is_enough)
