"""The list of stays. The warehouse filters and sorts it, so only its first rows reach the browser."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from sepsimart.dashboard.app.picker import addressed_stay, forget_stay, no_such_stay, pick_stay
from sepsimart.dashboard.sections import reasons, stay
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Text
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.stays import ORDERS, Filters

_ANY = {"": "Any"}
_FORMATS = {"Index": "%.3f", "Predicted risk": "%.1f%%", "Markers with a value": "%.0f%%"}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    assert release.stays is not None
    scored = release.stays.scorers()
    options = release.labels(scorer for scorer in release.scorers.index if scorer in scored)
    if not options:
        yield Callout("No stay has a score.", ["Add “index” or “models” to “analyses” in the study file."])
        return
    scorer, filters, order = _controls(release, options)
    listing, stay_id = release.stays.listing(scorer, filters, order), addressed_stay()
    if listing.empty:
        yield Text("No stay matches.")
    else:
        n_matching = int(listing["n_matching"].iloc[0])
        extent = f"The first {len(listing):,} of " * (n_matching > len(listing))
        yield Text(f"{extent}{n_matching:,} stay{'s' * (n_matching > 1)}. Click one to see why it scores as it does.")
        formats = {name: st.column_config.NumberColumn(format=form) for name, form in _FORMATS.items()}
        key = release.about["release_id"], scorer, filters, order
        stay_id = pick_stay(_shown(release, scorer, listing), key, formats)
    if stay_id:
        found = release.stays.listing(scorer, Filters(stay_id=stay_id), order)
        yield from stay.blocks(release, release.stays, scorer, found.iloc[0]) if len(found) else [no_such_stay(stay_id)]


def _controls(release: Release, scorers: dict[str, str]) -> tuple[str, Filters, str]:
    def ask(question: str, options: dict[str, str]) -> str:
        return st.selectbox(question, list(options), format_func=options.__getitem__, on_change=forget_stay, width=170)

    with st.container(horizontal=True):
        scorer = st.selectbox(
            "Score", list(scorers), format_func=scorers.__getitem__, key="score", bind="query-params", width=220
        )
        search = st.text_input("Stay or patient id", autocomplete="off", on_change=forget_stay, width=160).strip()
        filters = [search, ask("Outcome", _ANY | wording.OUTCOMES)]
        if scorer == "bei":
            filters.append(ask("Tier", _ANY | wording.ENERGY_TIERS))
            filters.append(ask("Tipping marker", _ANY | {name: release.name(name) for name in release.markers.index}))
        return scorer, Filters(*filters), ask("Order", {order: order for order in ORDERS})


def _shown(release: Release, scorer: str, listing: pd.DataFrame) -> pd.DataFrame:
    columns = {"Stay": listing["stay_id"]}
    if not listing["patient_id"].equals(listing["stay_id"]):
        columns["Patient"] = listing["patient_id"]
    columns["Predicted risk"] = 100 * listing["probability"]
    if scorer in stay.ENERGY_INDICES:
        columns["Index"] = 1 - listing["risk_score"]
    if scorer == "bei":
        columns["Tier"] = listing["energy_tier"].map(wording.ENERGY_TIERS)
        columns["Tipping marker"] = listing["tipping_marker"].map(release.name, na_action="ignore")
    if scorer in release.of_kind("index"):
        columns["Markers with a value"] = 100 * listing["coverage"]
    elif scorer in reasons.CRITERIA:
        columns["Criteria met"] = listing["risk_score"]
    elif scorer.startswith("comparator:"):
        columns["Its value"] = listing["risk_score"] * (-1 if reasons.is_low_bad(release, scorer) else 1)
    else:
        columns["Inputs imputed"] = listing["n_imputed"]
    columns["Outcome"] = listing["outcome_status"].map(wording.OUTCOMES)
    return pd.DataFrame(columns)
