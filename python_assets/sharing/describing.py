"""Rules for the tables that describe variables: the baseline table, kinetics and missingness."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.sharing.accounting import admit_observed
from sepsimart.python_assets.sharing.cells import (
    MIN_COUNT,
    MIN_FOR_QUARTILES,
    grain,
    is_small,
    round_to,
    shown_outcomes,
    shown_parts,
)
from sepsimart.python_assets.sharing.ledger import Group, groups_of, total_of
from sepsimart.python_assets.sharing.sheet import Sharing, Sheet

GROUPS = {"outcome": ("event", "no_event"), "split": ("holdout", "training")}


def baseline_table(sheet: Sheet, sharing: Sharing) -> None:
    # sample_accounting has the outcome by split.
    sheet.replace(sheet.rows[sheet.rows["role"] != "outcome"])
    observed, missing, level, share = (sheet.nowhere() for _ in range(4))
    for (grouped_by, variable), part in sheet.groups("grouped_by variable"):
        is_all = (part["stay_group"] == "all").to_numpy()
        counts = part.drop_duplicates("stay_group").set_index("stay_group")
        has = _shown_sizes(sharing, grouped_by, variable, counts["n_observed"], counts["n_missing"])
        whole = _is_shown(sharing, grouped_by, counts["n_observed"] + counts["n_missing"])
        observed[part.index] = np.where(is_all, *has)
        missing[part.index] = np.where(is_all, has[0] and whole[0], has[1] and whole[1])
        if part["level"].notna().any():
            level[part.index] = _shown_levels(part, grouped_by, has)
            share[part.index] = _shown_levels(part, grouped_by, (True, True))
    rows = sheet.rows
    is_exact = level & observed
    _note_levels(sharing, rows[is_exact])
    rows["share"] = np.where(is_exact, rows["share"], round_to(rows["share"], grain(rows["n_observed"])))
    is_common = sharing.is_common_level(rows["variable"], rows["level"])
    sheet.replace(rows[is_common])
    rows = sheet.rows
    sheet.show("grouped_by role variable unit level stay_group summary")
    sheet.show("n_observed", observed[is_common])
    sheet.show("n_missing", missing[is_common] | (rows["n_missing"] == 0))
    sheet.show("n_level", is_exact[is_common])
    sheet.show("share", (is_exact | share & ~observed)[is_common])
    # The mean of a yes-or-no number is a count, so only a variable that looks normal has one.
    is_normal = rows["summary"] == "mean_sd"
    rows.loc[~is_normal, ["mean", "sd"]] = np.nan
    sheet.show_rounded("mean sd median", rows["n_observed"] >= MIN_COUNT)
    sheet.show_rounded("q1 q3", rows["n_observed"] >= MIN_FOR_QUARTILES)


def _is_shown(sharing: Sharing, grouped_by: str, sizes: "pd.Series[float]") -> tuple[bool, bool]:
    """Whether the size of all is shown, and whether those of the two groups are."""
    if grouped_by == "outcome":
        return sharing.ledger.shows(Group(sizes["all"], sizes["event"]))
    shown = sharing.ledger.shows_sizes(sizes)
    return sharing.ledger.shows(Group(sizes["all"]))[0], bool(shown.all())


def _shown_sizes(
    sharing: Sharing, grouped_by: str, variable: str, observed: "pd.Series[float]", missing: "pd.Series[float]"
) -> tuple[bool, bool]:
    splits = not is_small(missing).any()
    events = observed["event"] if splits and grouped_by == "outcome" else np.nan
    shown = admit_observed(sharing, variable, Group(observed["all"], events), observed["all"] + missing["all"])
    if shown[0] and splits and grouped_by == "split":
        return True, sharing.ledger.admit(variable, *(Group(observed[side]) for side in GROUPS["split"]))[0]
    return shown


def _note_levels(sharing: Sharing, counted: pd.DataFrame) -> None:
    """Subgroups count the same levels again."""
    for (grouped_by, *topic), part in counted.groupby(["grouped_by", "variable", "level"]):
        n = dict(zip(part["stay_group"], part["n_level"], strict=True))
        groups = [Group(n["all"], n.get("event", np.nan))] if grouped_by == "outcome" else list(map(Group, n.values()))
        for group in groups:
            sharing.ledger.admit_within(tuple(topic), group)


def _shown_levels(part: pd.DataFrame, grouped_by: str, total_is_shown: tuple[bool, bool]) -> Flags:
    table = part.pivot(index="level", columns="stay_group", values="n_level")
    stays, first = table["all"].to_numpy(), table[GROUPS[grouped_by][0]].to_numpy()
    none = np.zeros(len(table), dtype=bool)
    in_all, in_groups = shown_outcomes(stays, first, (none, none), total_is_shown)
    position = table.index.get_indexer(pd.Index(part["level"]))
    return np.where(part["stay_group"] == "all", in_all[position], in_groups[position])


def baseline_tests(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows[sheet.rows["role"] != "outcome"])
    table, keys = sharing.read("baseline_table"), ["grouped_by", "variable"]
    # A number that most stays share is a category in all but name.
    is_lumpy = (table["q1"] == table["q3"]) & (table["stay_group"] == "all")
    thin = table[is_small(table["n_level"]) | (table["n_observed"] < MIN_COUNT) | is_lumpy]
    is_safe = ~pd.MultiIndex.from_frame(sheet.rows[keys]).isin(list(thin[keys].itertuples(index=False)))
    sheet.show("grouped_by role variable")
    sheet.show("test", is_safe)
    sheet.show_rounded("p_value standardised_difference", is_safe)
    sheet.show_note(is_safe)


def kinetics(sheet: Sheet, sharing: Sharing) -> None:
    rows, ledger, stays = sheet.rows, sharing.ledger, sheet.nowhere()
    for (marker,), part in sheet.groups("marker"):
        n = part.set_index("stay_group")["n_stays"].reindex(["all", "event", "no_event"], fill_value=0)
        known = Group(n["event"] + n["no_event"], n["event"])
        in_all, by_outcome = ledger.admit(marker, Group(n["all"]))[0], ledger.admit(marker, known)[1]
        stays[part.index] = np.where(part["stay_group"] == "all", in_all, by_outcome)
    is_enough = rows["n_stays"] >= MIN_COUNT
    sheet.show("marker unit stay_group")
    sheet.show("n_stays", stays)
    sheet.show_rounded("baseline_median later_median change_median p_value", is_enough)
    sheet.show_rounded(
        "baseline_q1 baseline_q3 later_q1 later_q3 change_q1 change_q3", rows["n_stays"] >= MIN_FOR_QUARTILES
    )
    sheet.show_note(is_enough)


def kinetics_missing(sheet: Sheet, sharing: Sharing) -> None:
    rows, ledger = sheet.rows, sharing.ledger
    stays = ledger.shows_sizes(rows["n_stays"])
    observed = zip(rows["marker"], rows["n_stays"] - rows["n_missing"], strict=True)
    missing = stays & ~is_small(rows["n_missing"]) & [ledger.admit(marker, Group(n))[0] for marker, n in observed]
    # The stays without any later value lie within those without each marker's.
    missing &= ~is_small(rows["n_missing"] - rows.loc[rows["marker"].isna(), "n_missing"].sum())
    sheet.show("marker day note")
    sheet.show("n_stays", stays)
    sheet.show("n_missing", missing)
    reasons = ["n_event_before", "n_event_free", "n_status_unknown"]
    counts = rows[reasons].to_numpy()
    shown = np.array([shown_parts([row], np.zeros(len(row), dtype=bool), total_is_shown=True) for row in counts])
    within = counts[rows["marker"].isna()].sum(axis=0)
    is_apart = ~is_small(counts - within).any(axis=1)
    for position, name in enumerate(reasons):
        sheet.show(name, missing & is_apart & shown[:, position])


def missingness_groups(sheet: Sheet, sharing: Sharing) -> None:
    # The top fifth is a cut within a cut, whose cells the quintiles and the other scope would give away.
    sheet.replace(sheet.rows[sheet.rows["scope"] == "all"])
    rows, ledger, stays, events = sheet.rows, sharing.ledger, sheet.nowhere(), sheet.nowhere()
    for _, part in sheet.groups("marker"):
        whole = ledger.shows(total_of(groups_of(part)))
        has = ledger.shows(total_of(groups_of(part[~part["is_missing"].astype(bool)])))
        cells = [part["n_events"], part["n_stays"] - part["n_events"]]
        stays[part.index] = whole[0] and has[0] and not is_small(part["n_stays"]).any()
        events[part.index] = whole[1] and has[1] and not is_small(cells).any()
    sheet.show("marker scope is_missing")
    sheet.show("n_stays", stays)
    sheet.show("n_events event_rate ci_low ci_high", events)
    sheet.show_rounded("bei_median", rows["n_stays"] >= MIN_COUNT)
    sheet.show_rounded("bei_lower_quartile bei_upper_quartile", rows["n_stays"] >= MIN_FOR_QUARTILES)
    sheet.show_note(events)


def missingness_tests(sheet: Sheet, sharing: Sharing) -> None:
    rows, groups = sheet.rows, sharing.shared["missingness_groups"]
    counted = ~rows["marker"].isin(groups.loc[groups["n_stays"].isna(), "marker"]) | (rows["n_missing"] == 0)
    is_enough = ~is_small(rows["n_missing"]) & ~is_small(rows["n_stays"] - rows["n_missing"])
    sheet.show("marker severity_score")
    sheet.show("n_stays", sharing.ledger.shows_sizes(rows["n_stays"]))
    sheet.show("n_missing share_missing", counted)
    sheet.show_rounded("outcome_p_value", ~rows["marker"].isin(groups.loc[groups["n_events"].isna(), "marker"]))
    sheet.show_rounded("bei_p_value odds_ratio ci_low ci_high odds_p_value", is_enough)
    sheet.show_note(is_enough)
