"""Rules for the tables that divide a set of stays: by index, tipping marker, cut point or variant."""

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.sharing.cells import MIN_COUNT, has_enough, is_small
from sepsimart.python_assets.sharing.sheet import Sharing, Sheet

RATES = "n_events event_rate ci_low ci_high"
TIERS = ("very_low", "at_risk", "sufficient")


def outcome_by_tier(sheet: Sheet, sharing: Sharing) -> None:
    order = sheet.rows["energy_tier"].map({tier: place for place, tier in enumerate(TIERS)})
    sheet.replace(sheet.rows.loc[order.sort_values().index])
    _by_index(sheet, sharing, "energy_tier")


def outcome_by_quintile(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows.sort_values("quintile"))
    _by_index(sheet, sharing, "quintile")


def _by_index(sheet: Sheet, sharing: Sharing, key: str) -> None:
    _show_partition(sheet, sharing, key, "bei")
    sheet.show_rounded("mean_bei", sheet.rows["n_stays"] >= MIN_COUNT)


def tipping_taxonomy(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows.sort_values("marker"))
    # A tier is a range of the event rate.
    sheet.show("tier", _show_partition(sheet, sharing, "marker"))
    sheet.show("is_stable")


def _show_partition(sheet: Sheet, sharing: Sharing, key: str, ranking: str = "") -> Flags:
    rows = sheet.rows
    stays, events = sharing.ledger.partition(rows, [(key, str(value)) for value in rows[key]], ranking)
    whole = rows[["n_stays", "n_events"]].sum().to_frame().T
    sheet.show(key)
    sheet.show("n_stays", stays)
    sheet.show(RATES, events)
    sheet.show("ratio_to_cohort", events & sharing.ledger.shows_events(whole))
    sheet.show_note(events)
    return events


def cut_point_bands(sheet: Sheet, sharing: Sharing) -> None:
    sheet.replace(sheet.rows.sort_values(["marker", "band"]))
    stays, events = sheet.nowhere(), sheet.nowhere()
    for (marker,), part in sheet.groups("marker"):
        topics = [(marker, band) for band in part["band"]]
        stays[part.index], events[part.index] = sharing.ledger.partition(part, topics, f"marker:{marker}")
    sheet.show("marker band label value_above value_up_to")
    sheet.show("n_stays", stays)
    sheet.show(RATES, events)
    sheet.show_note(events)


def cut_point_aurocs(sheet: Sheet, sharing: Sharing) -> None:
    rows, bands = sheet.rows, sharing.shared["cut_point_bands"]
    # The AUROC of one cut, with its interval, tells the four cells of its table.
    is_safe = ~rows["marker"].isin(bands.loc[bands["n_events"].isna(), "marker"])
    sheet.show("marker cut_point bad_side")
    sheet.show_counts(sharing.ledger)
    sheet.show_rounded("auroc ci_low ci_high p_value", is_safe)
    sheet.show_rounded("marker_auroc", has_enough(rows["n_stays"], rows["n_events"]))
    sheet.show_note(is_safe)


def robustness_stability(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows
    stays = sharing.ledger.shows_sizes(rows["n_stays"])
    sheet.show("variant imputation")
    sheet.show("n_stays", stays)
    for change in ("tipping_marker", "energy_tier", "taxonomy_tier"):
        changed = rows[f"n_{change}_changed"]
        is_safe = stays & ~is_small(changed) & ~is_small(rows["n_stays"] - changed)
        sheet.show(f"n_{change}_changed share_{change}_changed", is_safe)
