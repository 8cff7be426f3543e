"""Rules for the Kaplan-Meier and Cox tables."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.sharing.accounting import show_patients
from sepsimart.python_assets.sharing.cells import MIN_COUNT, Ladder, is_small, round_to, without_counts
from sepsimart.python_assets.sharing.ledger import Group
from sepsimart.python_assets.sharing.sheet import Sharing, Sheet

ESTIMATE = "survival ci_low ci_high"
CURVE = ["variable", "stratum"]


def survival_accounting(sheet: Sheet, sharing: Sharing) -> None:
    rows, ledger = sheet.rows, sharing.ledger
    counts = rows["n_stays"].to_numpy()
    # The other fates add up to the difference between two sets, so both must be shown.
    both = ledger.shows_sizes(pd.Series([counts.sum(), counts[rows["disposition"] == "analysed"].sum()]))
    shown = (counts == 0) | (both.all() and not is_small(counts).any())
    is_analysed = (rows["disposition"] == "analysed").to_numpy()
    sheet.show("disposition")
    sheet.show("n_stays", np.where(is_analysed, both[1], shown))


def survival_strata(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows.sort_values(["variable", "sort_order"]))
    rows, ledger, stays, events = sheet.rows, sharing.ledger, sheet.nowhere(), sheet.nowhere()
    for (variable,), part in sheet.groups("variable"):
        whole = Group(part["n_stays"].sum(), part["n_events"].sum())
        if variable == "overall":
            stays[part.index], events[part.index] = ledger.shows(whole)
            continue
        total = ledger.admit(variable.removeprefix("marker:"), whole)
        ranking = "bei" if variable == "energy_tier" else variable
        topics = [(variable, stratum) for stratum in part["stratum"]]
        stays[part.index], events[part.index] = ledger.partition(part, topics, ranking, total)
    is_drawn, has_horizon = _is_drawn(rows.set_index(CURVE), events), _has_horizon(sharing)
    _round_estimates(rows, rows["n_stays"].to_numpy(), events, stays)
    sheet.show("variable stratum sort_order")
    sheet.show_rounded("value_above value_up_to", rows.groupby("variable")["n_stays"].transform("min") >= MIN_COUNT)
    sheet.show("n_stays", stays)
    sheet.show("n_events", events)
    sheet.show("day", has_horizon)
    # Without a horizon the estimate is that of the last patient's last day.
    sheet.show(ESTIMATE, is_drawn & has_horizon)
    sheet.show_note(is_drawn & has_horizon)


def survival_curves(sheet: Sheet, sharing: Sharing) -> None:
    """Round days only, and of those the ones with no or many events since the day before."""
    strata = sharing.read("survival_strata").set_index(CURVE)
    is_shown = sharing.shared["survival_strata"].set_index(CURVE).reindex(strata.index).notna()
    drawn = strata.index[_is_drawn(strata, is_shown["n_events"].to_numpy())]
    rows = sheet.rows[sheet.rows["is_landmark"].astype(bool) & _curves(sheet.rows).isin(drawn)]
    if not _has_horizon(sharing):
        rows = rows[rows["day"] < strata["day"].max()]
    event_days = _shown_days(rows, strata["n_events"], "n_events")
    censoring_days = _shown_days(rows, strata["n_stays"] - strata["n_events"], "n_censored")
    sheet.replace(rows[_is_on(rows, event_days)].sort_values([*CURVE, "day"]))
    rows, curves = sheet.rows, _curves(sheet.rows)
    n_stays = strata["n_stays"].reindex(curves).to_numpy()
    is_sized, is_counted = (is_shown[name].reindex(curves).to_numpy(dtype=bool) for name in ("n_stays", "n_events"))
    is_exact = is_counted & _is_on(rows, censoring_days)
    # Those at risk just before a day, less those left after it, would be that one day's events.
    rows["n_at_risk"] = n_stays - rows["n_events"] - rows["n_censored"]
    _round_estimates(rows, n_stays, is_exact, is_sized & ~is_counted)
    sheet.show(f"variable stratum day is_landmark note {ESTIMATE}")
    sheet.show("n_events", is_counted)
    sheet.show("n_at_risk n_censored", is_exact)


def _has_horizon(sharing: Sharing) -> bool:
    return bool(sharing.read("release")["horizon_days"].notna().all())


def _is_drawn(strata: pd.DataFrame, is_counted: Flags) -> Flags:
    """Without its counts an estimate is rounded, and then a variable's strata go together."""
    is_enough = ~is_small(strata["n_events"]) & ~is_small(strata["n_stays"] - strata["n_events"])
    return np.asarray(is_counted | pd.Series(is_enough, strata.index).groupby("variable").transform("all"), dtype=bool)


def _curves(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[CURVE])


def _is_on(rows: pd.DataFrame, days: set[tuple[str, float]]) -> Flags:
    return np.array([day in days for day in zip(rows["variable"], rows["day"], strict=True)], dtype=bool)


def _shown_days(rows: pd.DataFrame, totals: "pd.Series[float]", count: str) -> set[tuple[str, float]]:
    """The variables and days on which a running count is shown. The overall curve less the strata is a curve too."""
    shown: set[tuple[str, float]] = set()
    overall = rows[rows["variable"] == "overall"].set_index("day")[count]
    for variable, part in sorted(rows.groupby("variable"), key=lambda item: item[0] != "overall"):
        table = part.pivot(index="day", columns="stratum", values=count)
        ends = totals.reindex([(variable, stratum) for stratum in table.columns]).to_numpy()
        table[None] = overall.reindex(table.index) - table.sum(axis=1)
        ladder = Ladder([(0,) * table.shape[1], (*ends, totals.to_dict()["overall", "all"] - ends.sum())])
        for day, counts in zip(table.index, table.to_numpy(), strict=True):
            is_end = (counts[:-1] == ends).all() or not counts[:-1].any()
            if is_end or ((variable == "overall" or ("overall", day) in shown) and ladder.admit(tuple(counts))):
                shown.add((str(variable), day))
    return shown


def _round_estimates(rows: pd.DataFrame, n_stays: Floats, is_exact: Flags, is_sized: Flags) -> None:
    for name in ESTIMATE.split():
        rows[name] = np.where(is_exact, round_to(rows[name], 0.001), without_counts(rows[name], n_stays, is_sized))


def cox_models(sheet: Sheet, sharing: Sharing) -> None:
    is_enough = sheet.rows["n_events"] >= MIN_COUNT
    sheet.show("model is_sampled imputations max_r_hat terms penalizer variance_method")
    sheet.show_counts(sharing.ledger)
    show_patients(sheet, sharing)
    sheet.show_rounded("concordance proportional_hazards_p", is_enough)
    sheet.show_note(is_enough)


def cox_terms(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows[sharing.is_common_level(sheet.rows["variable"], sheet.rows["level"])])
    rows, models, table = sheet.rows, sharing.read("cox_models"), sharing.read("baseline_table")
    is_enough = rows["model"].isin(models.loc[models["n_events"] >= MIN_COUNT, "model"])
    is_enough &= ~is_small(rows["n_observed"])
    # The standard deviation of a rare yes-or-no number tells how many stays have it.
    is_lumpy = rows["variable"].isin(
        table.loc[(table["stay_group"] == "all") & (table["q1"] == table["q3"]), "variable"]
    )
    common = sorted(sharing.common_levels())
    for (variable, unit), part in rows.dropna(subset="level").groupby(["variable", "unit"]):
        rows.loc[part.index, "unit"] = _naming_only([level for of, level in common if of == variable], str(unit))
    sheet.show("model term variable level unit")
    sheet.show("n_observed", sharing.ledger.shows_sizes(rows["n_observed"]))
    sheet.show("coefficient std_error hazard_ratio ci_low ci_high p_value proportional_hazards_p", is_enough)
    sheet.show_rounded("sd hazard_ratio_per_sd ci_low_per_sd ci_high_per_sd missing_information", is_enough & ~is_lumpy)
    sheet.show_note(is_enough)


def _naming_only(levels: list[str], unit: str) -> str:
    """A level's unit is "against A or B": the reference and the dropped levels, which are often rare."""
    reference = unit.removeprefix("against ")
    named = [level for level in levels if f" or {level} or " in f" or {reference} or "]
    return unit if " or ".join(named) == reference else "against " + " or ".join([*named, "rare levels"])
