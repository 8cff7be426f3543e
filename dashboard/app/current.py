"""The open stays, with their latest risk and what has moved it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from sepsimart.dashboard.app.picker import forget_stay, pick_stay
from sepsimart.dashboard.sections import course
from sepsimart.dashboard.sections.course import query, term_name
from sepsimart.python_assets.analyses.course.current import CHANGE_HOURS
from sepsimart.python_assets.analyses.course.section import predicted_event
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Facts, Figure, Heading, Text
from sepsimart.python_assets.display.charts.rows import LOWERS, RAISES, bars
from sepsimart.python_assets.display.charts.style import BLUE, VERMILION
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.stays import LIST_LENGTH
from sepsimart.python_assets.display.wording import count, number, percent

_ORDERS = {
    "Highest risk first": "probability desc",
    "Steepest rise first": "change desc nulls last",
    "Newest score first": "scored_at desc nulls last, hour",
}
_CHANGE = f"Change in {CHANGE_HOURS} hours"
_FORMATS = {"Risk": "%.1f%%", _CHANGE: "%+.1f points"}
_MOST_TERMS = 8


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    if not release.ran("course"):
        how = "To get this part, add “course” to “analyses” in the study file, and run the study again."
        yield Callout("This release has no risk by the hour.", [how], "off")
        return
    order = st.selectbox("Order", list(_ORDERS), on_change=forget_stay, width=220)
    listing = query(
        release,
        f"select *, count(*) over () as n from current_risk order by {_ORDERS[order]}, stay_id limit {LIST_LENGTH}",
    )
    if listing.empty:
        yield Callout("No stay is open.", ["A stay is listed here while it has no outcome and no end on record."])
        return
    n_open, end = int(listing["n"].iloc[0]), release.settings["measurements"]["window_hours"][1]
    yield Text(
        f"{f'The first {len(listing):,} of ' * (n_open > len(listing))}{n_open:,} open stay{'s' * (n_open > 1)}, "
        f"with the latest risk of {predicted_event(release)}. Scoring ends at hour {count(end)}, so a longer stay "
        "keeps that hour's risk."
    )
    formats = {name: st.column_config.NumberColumn(format=form) for name, form in _FORMATS.items()}
    stay_id = pick_stay(_shown(release, listing), (release.about["release_id"], "current", order), formats)
    found = query(release, "from current_risk where stay_id = ?", [stay_id])
    if found.empty:
        yield Callout(f"Stay {stay_id} is not open in this release.", ["Click a stay in the list."], "warning")
        return
    yield from _of_stay(release, found.iloc[0])


def _shown(release: Release, listing: pd.DataFrame) -> pd.DataFrame:
    rise, fall = (
        listing[name].map(lambda term: term_name(release, term), na_action="ignore")
        for name in ("main_rise", "main_fall")
    )
    columns = {
        "Stay": listing["stay_id"],
        "Hour": listing["hour"],
        "Scored at": listing["scored_at"].dt.strftime("%Y-%m-%d %H:%M"),
        "Risk": 100 * listing["probability"],
        "Alert": listing["alert"].map({True: "Yes", False: "No"}),
        _CHANGE: 100 * listing["change"],
        "Raised most by": rise,
        "Lowered most by": fall,
        "Readings": listing["n_readings"],
    }
    return pd.DataFrame(columns).dropna(axis=1, how="all")


def _of_stay(release: Release, stay: "pd.Series[Any]") -> Iterator[Block]:
    yield Heading(f"Stay {stay['stay_id']}")
    facts = {f"Risk at hour {stay['hour']}": percent(stay["probability"])}
    if has_changed := pd.notna(stay["earlier_hour"]):
        facts[f"At hour {count(stay['earlier_hour'])}"] = percent(stay["earlier_probability"])
    markers = f"{stay['n_markers']} of {len(release.markers)}"
    yield Facts(facts | {"Readings so far": count(stay["n_readings"]), "Markers measured": markers})
    if has_changed:
        sql = f"from current_risk_changes where stay_id = ? order by abs(change) desc, term limit {_MOST_TERMS}"
        terms = query(release, sql, [stay["stay_id"]]).sort_values("change", ascending=False)
        rows = terms.assign(
            label=[_label(release, term) for _, term in terms.iterrows()],
            value=terms["change"],
            text=[number(change, "+.2f") for change in terms["change"]],
            group=np.where(terms["change"] > 0, RAISES, LOWERS),
        )
        chart = bars(rows, "Change in log-odds", colours={RAISES: VERMILION, LOWERS: BLUE})
        yield Figure(f"What moved its risk in {CHANGE_HOURS} hours", "The terms that changed most.", chart)
    yield from course.blocks(release, stay["stay_id"])


def _label(release: Release, term: "pd.Series[Any]") -> str:
    if term["term"] == "baseline":
        return "Time passing"
    return term_name(release, term["term"]) + " (no new reading)" * bool(term["n_new_readings"] == 0)
