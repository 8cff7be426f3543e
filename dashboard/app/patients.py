"""The list of stays. The warehouse filters and sorts it, so only its first rows reach the browser."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd
import streamlit as st

from sepsimart.dashboard.sections import stay
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Text
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.stays import ORDERS, Filters

_ANY = {"": "Any"}
_FORMATS = {"Index": "%.3f", "Predicted risk": "%.1f%%", "Panel measured": "%.0f%%"}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    assert release.stays is not None
    scored = release.stays.scorers()
    options = release.labels(scorer for scorer in release.scorers.index if scorer in scored)
    if not options:
        yield Callout("No stay has a score.", ["Add “index” or “models” to “analyses” in the study file."])
        return
    scorer, filters, order = _controls(release, options)
    listing = release.stays.listing(scorer, filters, order)
    if listing.empty:
        yield Text("No stay matches.")
        return
    n_matching = int(listing["n_matching"].iloc[0])
    extent = (
        f"The first {len(listing):,} of {n_matching:,} stays" if n_matching > len(listing) else f"Stays: {n_matching:,}"
    )
    yield Text(f"{extent}. Tick a row to see why it scores as it does.")
    picked = st.dataframe(
        _shown(release, scorer, listing),
        hide_index=True,
        height=min(248, 38 + 35 * len(listing)),
        column_config={name: st.column_config.NumberColumn(format=form) for name, form in _FORMATS.items()},
        placeholder=wording.ABSENT,
        on_select="rerun",
        selection_mode="single-row-required",
        # Streamlit remembers the selected row by its number, so each different list needs its own key.
        key=repr((release.about["release_id"], scorer, filters, order)),
    )
    row = next(iter(picked["selection"]["rows"]), 0)
    yield from stay.blocks(release, release.stays, scorer, listing.iloc[row])


def _controls(release: Release, scorers: dict[str, str]) -> tuple[str, Filters, str]:
    def ask(question: str, options: dict[str, str], width: int | Literal["stretch"] = "stretch") -> str:
        return st.selectbox(question, list(options), format_func=options.__getitem__, width=width)

    with st.container(horizontal=True):
        scorer = ask("Score", scorers, 250)
        search = st.text_input("Stay or patient id", autocomplete="off").strip()
        filters = [search, ask("Outcome", _ANY | wording.OUTCOMES)]
        if scorer == "bei":
            filters.append(ask("Tier", _ANY | wording.ENERGY_TIERS))
            filters.append(ask("Tipping marker", _ANY | {name: release.name(name) for name in release.markers.index}))
        return scorer, Filters(*filters), st.selectbox("Order", list(ORDERS))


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
        columns["Panel measured"] = 100 * listing["coverage"]
    else:
        columns["Inputs imputed"] = listing["n_imputed"]
    columns["Outcome"] = listing["outcome_status"].map(wording.OUTCOMES)
    return pd.DataFrame(columns)
