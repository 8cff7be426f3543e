"""Says in plain words how the fitted scorers compare with what a hospital has already."""

import pandas as pd

SIGNIFICANCE = 0.05
SOFA = ("marker:sofa", "comparator:sofa")


def headline_validation(aurocs: pd.DataFrame) -> str | None:
    """The most independent validation that has an estimate."""
    estimated = set(aurocs.loc[aurocs["estimate"].notna(), "validation"])
    return next((validation for validation in ("external", "holdout", "cv") if validation in estimated), None)


def best_reference(aurocs: pd.DataFrame) -> str | None:
    """SOFA, or else the best comparator, or else the best single marker. `aurocs` joins `metrics` to `scorers`."""
    ranked = aurocs.dropna(subset="estimate").sort_values(["estimate", "scorer"], ascending=[False, True])
    is_sofa = ranked["scorer"].str.lower().isin(SOFA)
    for candidates in (is_sofa, ranked["kind"] == "comparator", ranked["kind"] == "marker"):
        if candidates.any():
            return str(ranked.loc[candidates, "scorer"].iloc[0])
    return None


def reference_name(reference: str, aurocs: pd.DataFrame) -> str:
    scorer = aurocs.set_index("scorer").loc[reference]
    is_stand_in = (scorer["kind"] == "marker") & (reference.lower() not in SOFA)
    return f"the best single marker, {scorer['label']}" if is_stand_in else str(scorer["label"])


def standings(differences: pd.DataFrame) -> "pd.Series[str]":
    """better, worse, or not_shown: a difference counts only where it survives Holm's correction."""
    is_shown, difference = differences["p_holm"] < SIGNIFICANCE, differences["auroc_difference"]
    standing = pd.Series("not_shown", differences.index, dtype=object)
    return standing.mask(is_shown & (difference > 0), "better").mask(is_shown & (difference < 0), "worse")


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


def verdict_sentences(aurocs: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    """A sentence for the indices and one for the learners. Both frames hold one validation."""
    reference = best_reference(aurocs)
    if reference is None:
        return []
    scorers = aurocs.set_index("scorer")
    differences = differences_from(reference, comparisons)
    against = reference_name(reference, aurocs)
    sentences = []
    for kind in ("index", "learner"):
        rows = differences[differences.index.isin(scorers.index[scorers["kind"] == kind])]
        rows = rows.sort_values("auroc_difference", ascending=False)
        winners = rows[standings(rows) == "better"]
        if len(winners):
            sentences.append(f"Better than {against}, after Holm's correction: {_gains(winners)}.")
        elif len(rows):
            sentences.append(
                f"No {kind} is shown to beat {against}, after Holm's correction. "
                f"The highest AUROC difference is {_gains(rows[:1])}."
            )
    return sentences


def _gains(rows: pd.DataFrame) -> str:
    return ", ".join(
        f"{row['scorer_a']} {row['auroc_difference']:+z.3f} ({row['ci_low']:+.3f} to {row['ci_high']:+.3f})"
        for row in rows.reset_index().to_dict("records")
    )
