"""The overview's headline: whether any score beats chance and everything that the hospital has already."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Callout
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count, listed
from sepsimart.python_assets.verdicts import (
    N_READINGS,
    SOFA,
    at_chance,
    differences_from,
    reference_name,
    references,
    standings,
)


def verdict(release: Release) -> Callout:
    aurocs = release.aurocs(release.validation)
    names = {reference: reference_name(reference, aurocs) for reference in references(aurocs)}
    if not names:
        return Callout("There is nothing to compare the scores with.", ["Map SOFA under “comparators”."])
    if not release.of_kind("index", "learner"):
        return Callout(f"This study fits no score to compare with {listed(names.values())}.")
    unproven = at_chance(release.table("chance_tests", validation=release.validation))
    against = {reference: rows for reference in names if len(rows := _differences(release, reference, unproven))}
    if not against:
        return Callout(f"There are too few stays to compare a score with {listed(names.values())}.")
    strongest, *others = against
    lines = [
        *_chance(release, unproven),
        *(_sentence(release.label(str(s)), release.label(strongest), row) for s, row in against[strongest].iterrows()),
        *(_in_short(release, names[reference], against[reference]) for reference in others),
    ]
    small_print = (
        f"Each pair is compared {wording.VALIDATIONS[str(release.validation)]}, on the stays that both scored"
        f"{_extent(against[strongest])}. Brackets hold 95% intervals."
    )
    if not any(reference.lower() in SOFA for reference in against):
        small_print += (
            f" No variable named “sofa” has an AUROC here, so {release.label(strongest)} is the score to beat."
        )
    if N_READINGS in against:
        small_print += " Sicker patients are measured more often, so a score must also beat the number of readings."
    beats = pd.DataFrame({names[reference]: rows["standing"] == "better" for reference, rows in against.items()}).eq(
        True
    )
    return Callout(_headline(release, beats), lines, "good" if beats.all(axis=1).any() else "plain", small_print)


def _differences(release: Release, reference: str, unproven: list[str]) -> pd.DataFrame:
    rows = differences_from(reference, release.table("comparisons", validation=release.validation))
    rows = rows[rows.index.isin(release.of_kind("index", "learner"))]
    return rows.assign(standing=standings(rows, unproven)).sort_values("auroc_difference", ascending=False)


def _headline(release: Release, beats: pd.DataFrame) -> str:
    """The verdict in one sentence. `beats` has a row per score and a column per reference."""
    winners = beats.index[beats.all(axis=1)]
    if winners.empty:
        unbeaten = " or ".join(beats.columns[~beats.any()]) or f"all of {listed(beats.columns)}"
        return f"No score is shown to beat {unbeaten} in this cohort."
    several = ("All" if len(winners) == len(beats) else f"{len(winners)} of") + f" {len(beats)} scores beat"
    finding = several if len(winners) > 1 else f"{release.label(winners[0])} beats"
    return f"{finding} {listed(beats.columns)} in this cohort."


def _chance(release: Release, unproven: list[str]) -> Iterator[str]:
    tested = release.table("chance_tests", validation=release.validation)
    how = " by a permutation test" if (tested["method"] != "delong").any() else ""
    if unproven:
        yield f"Not shown{how} to do better than guessing: {listed(map(release.label, unproven))}."
    elif how:
        yield f"Each score is better than chance{how}."


def _in_short(release: Release, against: str, differences: pd.DataFrame) -> str:
    findings = {"better": "better", "not_shown": "not shown to differ", "worse": "worse"}
    groups = {words: differences.index[differences["standing"] == standing] for standing, words in findings.items()}
    parts = (
        f"{listed(map(release.label, scorers))} {'are' if len(scorers) > 1 else 'is'} {words}"
        for words, scorers in groups.items()
        if len(scorers)
    )
    return f"Against {against}: {'; '.join(parts)}."


def _extent(differences: pd.DataFrame) -> str:
    """The stays and events behind the verdict, as text. With a holdout they are far fewer than the cohort's."""
    largest = differences.sort_values("n_stays", ascending=False).iloc[0]
    if pd.isna(largest["n_stays"]):
        return ""
    bound = "" if (differences["n_stays"] == largest["n_stays"]).all() else "up to "
    events = f", with {count(largest['n_events'])} events" if pd.notna(largest["n_events"]) else ""
    return f": {bound}{count(largest['n_stays'])}{events}"


def _sentence(label: str, against: str, row: "pd.Series[float]") -> str:
    difference = wording.with_interval(row["auroc_difference"], row["ci_low"], row["ci_high"], "+.3f")
    finding = {"better": "is better than", "worse": "is worse than", "not_shown": "is not shown to differ from"}
    is_lost_to_correction = str(row["standing"]) == "not_shown" and row["ci_low"] * row["ci_high"] > 0
    form = wording.unpadded(".3f", row["auroc_a"], row["auroc_b"], row["ci_low"], row["ci_high"])
    return (
        f"{label} {finding[str(row['standing'])]} {against}: AUROC {wording.number(row['auroc_a'], form)} against "
        f"{wording.number(row['auroc_b'], form)}, a difference of {difference}."
        + (" That could still be chance." if is_lost_to_correction else "")
    )
