"""One stay's timeline, and why it does or does not count as sepsis."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Callout, Figure, Heading, Table
from sepsimart.python_assets.display.charts.timeline import ORGANS, timeline
from sepsimart.python_assets.display.timelines import Timeline
from sepsimart.python_assets.display.wording import ABSENT, listed, measure
from sepsimart.python_assets.study.display_units import Conversion

_KINDS = {"culture": "Culture", "antibiotic": "Antibiotic", "infusion": "Infusion", "lactate": "Lactate"}


def blocks(stay: Timeline, lactate: Conversion | None = None) -> Iterator[Block]:
    """`lactate` is its display unit, if the study has one."""
    yield Heading(f"Stay {stay.stay_id}")
    yield _why_not(stay) if stay.sepsis is None else _why(stay, stay.sepsis, lactate)
    shaded = " The shaded span runs from 48 hours before the onset to 24 hours after it." * (stay.sepsis is not None)
    yield Figure(
        "Timeline",
        f"Each grade is the worst of the past 24 hours. An organ that was not measured is left blank.{shaded} "
        f"Lactate is raised above {_lactate(2, lactate)}.",
        timeline(stay) if len(stay.hours) else None,
    )
    events = stay.events[stay.events["kind"].isin(_KINDS)]
    rows = {
        "From": [_when(stay, moment) for moment in events["started_at"]],
        "To": [_when(stay, moment) for moment in events["ended_at"]],
        "Event": list(events["kind"].map(_KINDS)),
        "Detail": [_detail(event, lactate) for _, event in events.iterrows()],
    }
    yield Table("Events", "From 3 days before the stay to 6 days after it.", pd.DataFrame(rows), is_folded=True)


def _why(stay: Timeline, sepsis: "pd.Series[Any]", lactate: Conversion | None) -> Callout:
    orders = stay.orders[stay.orders["antibiotic_at"] == sepsis["antibiotic_at"]]
    specimen = next(iter(orders["specimen"].dropna()), "type not given")
    grades = [f"{label.lower()} {sepsis[organ]:.0f}" for organ, label in ORGANS.items() if _is_raised(sepsis[organ])]
    lines = [
        f"Suspected infection: a culture ({specimen}) at {_when(stay, sepsis['culture_at'])}, "
        f"and {listed(orders['antibiotic'].dropna().unique()) or 'an antibiotic'} from "
        f"{_when(stay, sepsis['antibiotic_at'])}.",
        f"Organ dysfunction: SOFA {sepsis['sofa']} at {_when(stay, sepsis['sofa_at'])}, from {listed(grades)}.",
    ]
    if unmeasured := [label.lower() for organ, label in ORGANS.items() if pd.isna(sepsis[organ])]:
        lines.append(f"Not measured by then: {listed(unmeasured)}.")
    if has_shock := pd.notna(sepsis["shock_at"]):
        limit, when = _lactate(2, lactate), _when(stay, sepsis["shock_at"])
        lines.append(f"Shock: a vasopressor and a lactate above {limit}, both by {when}.")
    name = "Septic shock" if has_shock else "Sepsis"
    return Callout(
        f"{name}, with the onset of sepsis at {_when(stay, sepsis['onset_at'])}.",
        lines,
        small_print="Hours count from admission to the ICU. SOFA before the illness is taken as 0.",
    )


def _why_not(stay: Timeline) -> Callout:
    if not stay.can_show_sepsis:
        return Callout("Sepsis cannot be assessed.", ["It needs records of both antibiotics and cultures."], "warning")
    if stay.hours.empty:
        reason = "It has no hourly SOFA, since no heart rate was charted."
    elif stay.hours["sofa"].max() < 2:
        reason = "Its SOFA never reached 2."
    elif stay.orders.empty:
        reason = "No antibiotic was started in or near the stay."
    elif stay.orders["suspected_at"].isna().all():
        reason = "No antibiotic had a culture in the 72 hours before it or the 24 hours after it."
    else:
        reason = (
            "No suspected infection of this stay has a SOFA of 2 or more from 48 hours before it to 24 hours after it. "
            "An antibiotic of another admission does not count, nor under mimic_code does one started outside the ICU."
        )
    return Callout("This stay does not count as sepsis.", [reason])


def _is_raised(grade: Any) -> bool:
    return bool(pd.notna(grade) and grade > 0)


def _when(stay: Timeline, moment: pd.Timestamp) -> str:
    if pd.isna(moment):
        return ABSENT
    return f"{moment:%Y-%m-%d %H:%M} (hour {f'{stay.hour(moment):.1f}'.replace('-', '−')})"


def _lactate(mmol_per_litre: float, to: Conversion | None) -> str:
    return f"{measure(round(mmol_per_litre * (to.factor if to else 1), 1))} {to.unit if to else 'mmol/L'}"


def _detail(event: "pd.Series[Any]", lactate: Conversion | None) -> str:
    name = event["name"] if pd.notna(event["name"]) else ABSENT
    if event["kind"] == "lactate":
        return _lactate(event["value"], lactate)
    if event["kind"] == "culture" and pd.notna(event["value"]):
        return f"{name}: {'positive' if event['value'] else 'negative'}"
    if event["kind"] == "infusion" and name not in ("phenylephrine", "vasopressin"):
        return f"{name}, up to {event['value']:.3g} µg/kg/min"
    return str(name)
