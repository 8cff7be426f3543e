"""In words, why a stay scores as it does. `terms` are its rows of `explanations`, each with a `label`."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sepsimart.python_assets.display.blocks import Callout
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.stays import Stays
from sepsimart.python_assets.display.wording import count, listed, percent
from sepsimart.python_assets.scorers.comparators import BEDSIDE_RULES

ALLOWANCE = "missing_markers"
CRITERIA = {rule.lower(): list(criteria) for rule, criteria in BEDSIDE_RULES.items()}


def of_model(
    release: Release, scorer: str, stay: "pd.Series[Any]", terms: pd.DataFrame, markers: pd.DataFrame
) -> Callout:
    """For a score whose terms set the stay against the average one."""
    steps = terms[terms["term"] != "baseline"]
    telling = steps[steps["contribution"].abs() >= max(steps["contribution"].abs().max() / 10, 1e-9)]
    worst, best = telling[telling["contribution"] > 0].head(3), telling[telling["contribution"] < 0].tail(3)[::-1]
    moved = "score" if runs_backwards(release, scorer) else "risk"
    lines = [f"Lowering it most: {listed(best['label'])}."] if len(best) else []
    if ALLOWANCE in {*worst["term"], *best["term"]}:
        lines.append(
            "The index averages only the markers that have a value. The allowance is how far that alone moves it, "
            "whatever their values: it says nothing about this patient's state."
        )
    if scorer == "bei":
        lines += _tier_rate(release, stay["energy_tier"])
    lines += _absent(release, markers)
    if len(imputed := steps.loc[steps["is_imputed"].eq(True).fillna(False), "term"]):
        lines.append(f"Imputed from similar training stays: {listed(map(release.name, imputed))}.")
    title = (
        f"Raising the {moved} most: {listed(worst['label'])}." if len(worst) else f"No input raises the {moved} much."
    )
    return Callout(title, [*lines, *cautions(release, scorer, stay)])


def of_rule(
    release: Release, scorer: str, stay: "pd.Series[Any]", terms: pd.DataFrame, markers: pd.DataFrame
) -> Callout:
    """For SIRS and qSOFA, which count the criteria that are met."""
    met, unmet = (terms.loc[terms["contribution"] == points, "label"] for points in (1, 0))
    lines = [f"Not met: {listed(unmet)}."] if len(unmet) else []
    lines += _absent(release, markers.loc[markers.index.isin(CRITERIA[scorer])])
    title = f"{len(met)} of {len(CRITERIA[scorer])} criteria met" + f": {listed(met)}" * bool(len(met))
    return Callout(f"{title}.", [*lines, *cautions(release, scorer, stay)])


def of_comparator(release: Release, stays: Stays, scorer: str, stay: "pd.Series[Any]", label: str) -> Callout:
    """For a score that is one number in the files. `label` has its name and this stay's value."""
    better, worse = stays.counts_around(scorer, stay["risk_score"])
    lines = [
        f"A {'lower' if is_low_bad(release, scorer) else 'higher'} value counts as worse.",
        f"Of the scored stays, {count(better)} have a better value and {count(worse)} a worse one.",
    ]
    return Callout(f"{label}.", [*lines, *cautions(release, scorer, stay)])


def is_low_bad(release: Release, scorer: str) -> bool:
    """Whether it is a comparator whose risk score is the negative of its value."""
    mappings = {f"comparator:{name}": mapping for name, mapping in release.settings["comparators"].items()}
    return bool(mappings.get(scorer, {}).get("direction") == "low_is_bad")


def runs_backwards(release: Release, scorer: str) -> bool:
    return bool(release.scorers["slope"][scorer] < 0)


def backwards_warning(release: Release, scorer: str) -> str:
    return (
        f"Among the training stays, a worse {release.label(scorer)} went with fewer events. "
        "So the worse this score, the lower its predicted risk."
    )


def cautions(release: Release, scorer: str, stay: "pd.Series[Any]") -> Iterator[str]:
    if runs_backwards(release, scorer):
        yield backwards_warning(release, scorer)
    if stay["in_sample"] and scorer in release.of_kind("index", "learner"):
        yield "The score was fitted on stays that include this one, so it may look more right than it is."


def _tier_rate(release: Release, tier: str) -> Iterator[str]:
    for _, row in release.table("outcome_by_tier", energy_tier=tier).dropna(subset="event_rate").iterrows():
        yield (
            f"Of {count(row['n_stays'])} stays with a known outcome that were placed in its tier by a fit that did "
            f"not see them, {count(row['n_events'])} had the event ({percent(row['event_rate'])})."
        )


def _absent(release: Release, markers: pd.DataFrame) -> Iterator[str]:
    for why, rows in markers[markers["value"].isna()].groupby("absence"):
        yield f"{str(why).capitalize()}: {listed(map(release.name, rows.index))}."
