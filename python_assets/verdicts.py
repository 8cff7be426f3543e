"""Says in plain words whether the fitted scorers beat chance and the hospital's existing scores."""

from collections.abc import Callable, Collection, Iterator

import pandas as pd

SIGNIFICANCE = 0.05
SOFA = ("marker:sofa", "comparator:sofa")
N_READINGS = "comparator:n_readings"


def headline_validation(aurocs: pd.DataFrame) -> str | None:
    """The most independent validation that has an estimate."""
    estimated = set(aurocs.loc[aurocs["estimate"].notna(), "validation"])
    return next((validation for validation in ("external", "holdout", "cv") if validation in estimated), None)


def references(aurocs: pd.DataFrame) -> list[str]:
    """The scores to beat, the strongest first. `aurocs` joins `metrics` to `scorers`.

    They are SOFA and the study's own comparators; or else the best other comparator; or else the best single marker.
    The number of readings comes last, since it is no clinical score.
    """
    ranked = aurocs.dropna(subset="estimate").sort_values(["estimate", "scorer"], ascending=[False, True])
    clinical = ranked[ranked["scorer"] != N_READINGS]
    names = clinical["scorer"].astype(object)
    sofa = names[names.str.lower().isin(SOFA)][:1]
    own = names[names.isin(sofa) | (names.str.startswith("comparator:") & ~names.str.lower().isin(SOFA))]
    candidates = (own, names[clinical["kind"] == "comparator"][:1], names[clinical["kind"] == "marker"][:1])
    return next((list(found) for found in candidates if len(found)), []) + [N_READINGS] * (len(clinical) < len(ranked))


def best_reference(aurocs: pd.DataFrame) -> str | None:
    return next(iter(references(aurocs)), None)


def reference_name(reference: str, aurocs: pd.DataFrame) -> str:
    if reference == N_READINGS:
        return "the number of readings alone"
    scorer = aurocs.set_index("scorer").loc[reference]
    is_stand_in = (scorer["kind"] == "marker") & (reference.lower() not in SOFA)
    return f"the best single marker, {scorer['label']}" if is_stand_in else str(scorer["label"])


def at_chance(chance_tests: pd.DataFrame) -> list[str]:
    """The scorers that are not shown to be better than chance, given one validation's rows."""
    return list(chance_tests.loc[~chance_tests["beats_chance"].astype(bool), "scorer"])


def standings(differences: pd.DataFrame, unproven: Collection[str] = ()) -> "pd.Series[str]":
    """better, worse, or not_shown. A difference must survive Holm's correction, and a winner must beat chance."""
    is_shown, difference = differences["p_holm"] < SIGNIFICANCE, differences["auroc_difference"]
    standing = pd.Series("not_shown", differences.index, dtype=object)
    is_better = is_shown & (difference > 0) & ~differences.index.isin(list(unproven))
    return standing.mask(is_better, "better").mask(is_shown & (difference < 0), "worse")


def differences_from(reference: str, comparisons: pd.DataFrame) -> pd.DataFrame:
    """By scorer, its AUROC minus the reference's, with the interval and Holm's p."""
    pairs = comparisons.dropna(subset=["auroc_difference", "ci_low", "ci_high", "p_holm"])
    swapped = {"scorer_a": "scorer_b", "scorer_b": "scorer_a", "auroc_a": "auroc_b", "auroc_b": "auroc_a"}
    reversed_pairs = pairs.rename(columns=swapped).assign(
        auroc_difference=-pairs["auroc_difference"],
        ci_low=-pairs["ci_high"],
        ci_high=-pairs["ci_low"],
    )
    both = pd.concat([pairs, reversed_pairs])
    return both[both["scorer_b"] == reference].drop_duplicates("scorer_a").set_index("scorer_a")


def verdict_sentences(
    aurocs: pd.DataFrame, comparisons: pd.DataFrame, chance_tests: pd.DataFrame, name: Callable[[str], str] = str
) -> Iterator[str]:
    """Sentences that compare the indices and learners with chance, and then with each reference, in one validation."""
    unproven = at_chance(chance_tests)
    if proven := [scorer for scorer in chance_tests["scorer"] if scorer not in unproven]:
        others = f" Not shown for {', '.join(map(name, unproven))}." * bool(unproven)
        yield f"Better than chance: {', '.join(map(name, proven))}.{others}"
    elif unproven:
        yield "No score is shown to do better than guessing."
    kinds = aurocs.set_index("scorer")["kind"]
    for reference in references(aurocs):
        differences, against = differences_from(reference, comparisons), reference_name(reference, aurocs)
        for kind in ("index", "learner"):
            rows = differences[differences.index.isin(kinds.index[kinds == kind])]
            rows = rows.sort_values("auroc_difference", ascending=False)
            winners = rows[standings(rows, unproven) == "better"]
            if len(winners):
                yield f"Better than {against}, after Holm's correction: {_gains(winners, name)}."
            elif len(rows):
                yield (
                    f"No {kind} is shown to beat {against}, after Holm's correction. "
                    f"The highest AUROC difference is {_gains(rows[:1], name)}."
                )


def _gains(rows: pd.DataFrame, name: Callable[[str], str]) -> str:
    return ", ".join(
        f"{name(row['scorer_a'])} {row['auroc_difference']:+z.3f} ({row['ci_low']:+.3f} to {row['ci_high']:+.3f})"
        for row in rows.reset_index().to_dict("records")
    )
