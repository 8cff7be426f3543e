"""Formats numbers and codes for readers. NULL is shown as a dash."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.python_assets.display.charts.style import BLUE, GREY, VERMILION

ABSENT = "–"
VALIDATIONS = {
    "external": "on stays new to the frozen model",
    "holdout": "on the holdout",
    "cv": "in cross-validation",
}
ENERGY_TIERS = {"very_low": "Very low energy", "at_risk": "At risk", "sufficient": "Sufficient energy"}
TAXONOMY_TIERS = {
    "KILL": "High rate",
    "MODERATE": "Raised rate",
    "NOISE": "Borderline rate",
    "BENIGN": "Low rate",
}
OUTCOMES = {
    "event": "Event",
    "no_event": "No event",
    "competing": "Competing event",
    "censored": "Follow-up too short",
    "ended_in_window": "Ended within the measurement window",
    "pending": "Too recent to know",
    "unknown": "Unknown",
    "invalid": "Invalid follow-up",
}
OUTCOME_COLOURS = {"Event": VERMILION, "No event": BLUE, "Not known": GREY}


def number(value: Any, form: str = ".3f") -> str:
    """A formatted number, with a true minus sign. One that rounds to zero has no sign."""
    if pd.isna(value):
        return ABSENT
    text = format(value, form)
    return text.replace("-", "−") if text.strip("+-0.%") else text.lstrip("+-")


def count(value: Any) -> str:
    return number(value, ",.0f")


def percent(value: Any) -> str:
    return number(value, ".1%" if pd.notna(value) and (0 < value < 0.1 or 0.99 < value < 1) else ".0%")


def measure(value: Any) -> str:
    """A value of any size, to four figures or to the unit, never with an exponent."""
    if pd.isna(value) or abs(value) >= 1000:
        return count(value)
    return np.format_float_positional(value, 4, fractional=False, trim="-").replace("-", "−")


def band(above: Any, up_to: Any) -> str:
    """A range of values, which may be open at either end. The shareable form can round both ends to one value."""
    if pd.notna(above) and measure(above) == measure(up_to):
        return f"about {measure(above)}"
    return ", ".join(f"{word} {measure(end)}" for word, end in (("over", above), ("up to", up_to)) if pd.notna(end))


def p_value(value: Any) -> str:
    """A formatted p-value. One that was already rounded to one digit is not padded with zeros."""
    if pd.notna(value) and value < 0.001:
        return "< 0.001"
    return f"{value:g}" if pd.notna(value) and value == float(f"{value:.1g}") else number(value)


def p_clause(value: Any) -> str:
    shown = p_value(value)
    return "no p-value" if shown == ABSENT else f"p {shown}" if shown.startswith("<") else f"p = {shown}"


def unpadded(form: str, *values: float) -> str:
    """The format, with two decimals for three if every value has only two, as a small group's shareable AUROCs do."""
    is_coarse = len(set(values)) > 1 and all(value == round(value, 2) for value in values)
    return form.replace(".3f", ".2f") if is_coarse else form


def with_interval(estimate: Any, low: Any, high: Any, form: str = ".3f") -> str:
    if pd.isna(estimate) or pd.isna(low) or pd.isna(high):
        return number(estimate, form)
    form = unpadded(form, estimate, low, high)
    return f"{number(estimate, form)} ({number(low, form)} to {number(high, form)})"


def ratio_form(*ratios: float) -> str:
    """Two decimals, and more where a ratio per unit is so near 1, or 0, that those would not show it."""
    finest = min(max(abs(ratio - 1) for ratio in ratios), ratios[0])
    return f".{int(np.clip(np.ceil(1 - np.log10(finest)), 2, 8)) if finest > 0 else 2}f"


def interval_texts(rows: pd.DataFrame, form: str = ".3f") -> "pd.Series[str]":
    """Each row's `estimate`, `ci_low` and `ci_high` as one text."""
    ends = zip(rows["estimate"], rows["ci_low"], rows["ci_high"], strict=True)
    return pd.Series([with_interval(*row, form) for row in ends], rows.index, dtype=object)


def listed(names: Iterable[str]) -> str:
    *others, last = [*names] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def note_sentences(notes: "pd.Series[str]", everyone: str = "") -> list[str]:
    """A sentence for each different remark in `notes`, which is indexed by label.

    It starts with the labels that have the remark, or with `everyone` if they all do.
    """
    remarks = notes.dropna().astype(object).str.split("; ").explode()
    return [
        f"{everyone if everyone and 1 < len(rows) == len(notes) else listed(rows.index)}: {remark}."
        for remark, rows in remarks.groupby(remarks.to_numpy(), sort=False)
    ]
