"""The stays of a study with raw records: which are septic, and each one's timeline."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from sepsimart.dashboard.app.picker import forget_stay, no_such_stay, pick_stay
from sepsimart.dashboard.sections import timeline
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Facts, Table, Text
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.timelines import GROUPS, Timelines
from sepsimart.python_assets.display.wording import count

_UNKNOWN = "Not known"
_DIFFERENCES = {
    "n_hourly_changed": "Hourly SOFA",
    "n_first_day_changed": "First-day SOFA",
    "n_sepsis_gained": "Become septic",
    "n_sepsis_lost": "Cease to be",
    "n_onset_moved": "Onset moves",
}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    assert release.stays is not None
    differences = release.table("definition_differences").sort_values("position")
    if differences.empty:
        how = "To derive SOFA and Sepsis-3, give the study raw records under “records”."
        yield Callout("This release has no timelines.", [how], "off")
        return
    timelines = Timelines(release.stays.connection)
    counts = {name: _UNKNOWN if pd.isna(n) else count(n) for name, n in timelines.counts().items()}
    if not timelines.can_show_sepsis:
        counts["n_sepsis"] = counts["n_shock"] = _UNKNOWN
    yield Facts(
        {
            "Stays in the records": counts["n_stays"],
            "Sepsis": counts["n_sepsis"],
            "Septic shock": counts["n_shock"],
            "Definitions": release.settings["records"]["definitions"],
        }
    )
    yield from _chosen_stay(release, timelines)
    rows = differences.rename(columns={"mimic_code": "Under mimic_code", "published": "Under published"})
    shown = rows[["Under mimic_code", "Under published"]].assign(
        **{title: rows[column].map(count) for column, title in _DIFFERENCES.items()}
    )
    yield Table("What the definitions change", "Stays that differ from mimic_code when one rule is changed.", shown)


def _chosen_stay(release: Release, timelines: Timelines) -> Iterator[Block]:
    with st.container(horizontal=True):
        search = st.text_input("Stay id", autocomplete="off", on_change=forget_stay, width=250).strip()
        group = st.selectbox("Stays", list(GROUPS), format_func=GROUPS.__getitem__, on_change=forget_stay, width=250)
    listing = timelines.listing(search, group)
    if listing.empty:
        yield Text("No stay matches.")
        return
    yield Text(f"Stays: {len(listing):,} of {listing['n_matching'].iloc[0]:,}. Click one to see its timeline.")
    otherwise = "No" if timelines.can_show_sepsis else _UNKNOWN
    shown = {
        "Stay": listing["stay_id"],
        "Sepsis-3": listing["has_shock"].map({True: "Septic shock", False: "Sepsis"}).fillna(otherwise),
        "Onset, hours after admission": listing["onset_hour"].round(1),
        "First-day SOFA": listing["sofa"],
        "Organs measured": listing["n_organs_measured"],
    }
    stay_id = pick_stay(pd.DataFrame(shown), (release.about["release_id"], search, group))
    if stay_id in set(timelines.listing(stay_id, "")["stay_id"]):
        yield from timeline.blocks(timelines.of(stay_id), release.conversions.get("lactate"))
    else:
        yield no_such_stay(stay_id)
