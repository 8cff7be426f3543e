"""Rules for the tables that count the cohort, its input and its releases."""

import json

import numpy as np
import pandas as pd

from sepsimart.python_assets.sharing.cells import (
    MIN_COUNT,
    MIN_FOR_QUARTILES,
    blurred,
    has_small,
    is_small,
    shown_parts,
)
from sepsimart.python_assets.sharing.ledger import MAIN, Group, groups_of
from sepsimart.python_assets.sharing.sheet import Sharing, Sheet

SIDES = ("training", "holdout")
FIRST_SETS = ("all", "outcome_known", "index")
LOCATIONS = ("stays", "model", "export")


def admit_sets(sharing: Sharing) -> None:
    """Of two sets that differ by a few stays only one is shown, so those that the main results rest on go first."""
    ledger, metrics = sharing.ledger, sharing.read("metrics")
    kinds = sharing.read("scorers").set_index("scorer")["kind"]
    judged = metrics[(metrics["metric"] == "auroc") & (metrics["validation"] != "loo")]
    by_scorer = {str(scorer): groups_of(rows) for scorer, rows in judged.groupby("scorer")}
    for kind in ("learner", "index"):
        for scorer in sorted(by_scorer):
            if kinds.get(scorer) == kind:
                ledger.admit(MAIN, *by_scorer.pop(scorer))
    accounting = sharing.read("sample_accounting")
    sets = dict(zip(accounting["analysis_set"], groups_of(accounting), strict=True))
    sides = [sets.pop(side) for side in SIDES if side in sets]
    for name in FIRST_SETS:
        ledger.admit(MAIN, sets.pop(name))
    ledger.admit(MAIN, *sides)
    for name in sorted(sets):
        ledger.admit(MAIN, sets[name])
    strata = sharing.read("survival_strata")
    for group in groups_of(strata[strata["variable"] == "overall"]):
        ledger.admit(MAIN, group)
    for scorer, groups in by_scorer.items():
        ledger.admit(scorer.removeprefix("marker:").removeprefix("comparator:"), *groups)


def sample_accounting(sheet: Sheet, sharing: Sharing) -> None:
    sheet.show("analysis_set description")
    sheet.show_counts(sharing.ledger)
    show_patients(sheet, sharing)


def show_patients(sheet: Sheet, sharing: Sharing) -> None:
    """Stays less patients is the number of readmissions."""
    stays, patients, ledger = sheet.rows["n_stays"], sheet.rows["n_patients"], sharing.ledger
    shown = [
        is_shown
        and ledger.admit_within("readmissions", Group(n - people))
        and ledger.admit_within("patients", Group(people))
        for is_shown, n, people in zip(ledger.shows_sizes(stays), stays, patients, strict=True)
    ]
    sheet.show("n_patients", shown)


def scorer_accounting(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    stays, scored = (sharing.ledger.shows_sizes(rows[name]) for name in ("n_stays", "n_scored"))
    scored = scored & ~is_small(rows["n_unscored"])
    sheet.show("scorer validation repetition analysis_set")
    sheet.show("n_stays", stays)
    sheet.show("n_scored", scored)
    sheet.show("n_unscored", (stays & scored) | (rows["n_unscored"] == 0))


def row_accounting(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    is_cohort = (rows["source"] == "stays") & (rows["status"] == "used")
    sheet.show("source status description")
    sheet.show("n_rows", ~is_small(rows["n_rows"]) & (~is_cohort | sharing.ledger.shows_sizes(rows["n_rows"])))


def issue_summary(sheet: Sheet, sharing: Sharing) -> None:
    rows, values = sheet.rows, sheet.nowhere()
    # A reason's values add up to its row in row_accounting.
    for _, part in sheet.groups("source reason"):
        values[part.index] = shown_parts([part["n_values"].to_numpy()], values[part.index], total_is_shown=True)
    stays = values & ~is_small(rows["n_stays"]) & ~is_small(rows["n_values"] - rows["n_stays"])
    sheet.show("source field reason")
    sheet.show("n_values", values)
    sheet.show("n_stays", stays)
    sheet.show("n_events", stays & ~is_small(rows["n_events"]) & ~is_small(rows["n_stays"] - rows["n_events"]))


def input_quality(sheet: Sheet, sharing: Sharing) -> None:
    rows, ledger, issues = sheet.rows, sharing.ledger, sharing.shared["issue_summary"]
    n_all = sharing.read("sample_accounting")["n_stays"].max()
    observed = np.array(
        [
            admit_observed(sharing, field, Group(n), n_all)[0]
            for field, n in zip(rows["field"], rows["n_stays"], strict=True)
        ]
    )
    set_aside = ~rows["field"].isin(issues.loc[issues["n_values"].isna(), "field"]) & ~is_small(rows["n_set_aside"])
    repeats = rows["n_values"] - rows["n_set_aside"] - rows["n_stays"]
    sheet.show("field role unit")
    sheet.show("n_stays", observed)
    is_exact = observed & ledger.shows(Group(n_all))[0]
    rows["coverage"] = np.where(is_exact, rows["coverage"], blurred(rows["coverage"], n_all))
    sheet.show("coverage")
    sheet.flag(~is_exact)
    sheet.show("n_set_aside", set_aside)
    sheet.show(
        "n_unusable", set_aside & ~is_small(rows["n_unusable"]) & ~is_small(rows["n_set_aside"] - rows["n_unusable"])
    )
    sheet.show("n_values", observed & set_aside & ~is_small(repeats))
    sheet.show_rounded("median", rows["n_stays"] >= MIN_COUNT)
    sheet.show_rounded("lower_quartile upper_quartile", rows["n_stays"] >= MIN_FOR_QUARTILES)


def admit_observed(sharing: Sharing, variable: str, observed: Group, n_stays: float) -> tuple[bool, bool]:
    """Admits the stays that have a variable, out of `n_stays`. Those that lack it are a count too."""
    if not sharing.ledger.admit_within(("missing", variable), Group(n_stays - observed.n_stays)):
        return False, False
    return sharing.ledger.admit(variable, observed)


def quality_checks(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    is_rounding_error = rows["observed"].abs() < 1e-8
    sheet.show("gate name subject passed at_least at_most limit_changed blocking description")
    sheet.show("observed", is_rounding_error)


def release(sheet: Sheet, sharing: Sharing) -> None:
    sheet.rows["settings"] = [
        json.dumps({key: value for key, value in json.loads(settings).items() if key not in LOCATIONS})
        for settings in sheet.rows["settings"]
    ]
    sheet.show("release_id study published_at model_id input_digest study_digest code_digest has_stay_ids")
    sheet.show("sepsimart_version format_version outcome_name horizon_days analyses settings")


def release_history(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows.sort_values("release_id"))
    rows, ledger = sheet.rows, sharing.ledger
    known = rows.assign(n_stays=rows["n_outcome_known"])
    # The newest goes first: its counts are those of every other table.
    admitted = [
        (ledger.admit("releases", Group(n_stays))[0], *ledger.admit("releases", group))
        for n_stays, group in zip(rows["n_stays"][::-1], groups_of(known)[::-1], strict=True)
    ]
    stays, outcomes, events = (pd.Series(column) for column in np.array(admitted[::-1]).T)
    kept = rows["n_stays"] - rows["n_added"]
    moves = stays & stays.shift(fill_value=False) & ~has_small(rows[["n_added", "n_removed"]]) & ~is_small(kept)
    moves |= (rows["n_added"] == 0) & (rows["n_removed"] == 0)
    sheet.show("release_id published_at previous_release_id model_id")
    sheet.show("n_stays", stays)
    sheet.show("n_outcome_known", outcomes)
    sheet.show("n_events", events)
    sheet.show("n_added n_removed", moves)
    rescored = rows["n_rescored"]
    sheet.show("n_rescored", (rescored == 0) | (stays & moves & ~is_small(rescored) & ~is_small(kept - rescored)))
