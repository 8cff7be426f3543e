"""Each scenario beside the study itself."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.analyses.scenarios.pairing import OTHER_OUTCOME
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Figure, Table
from sepsimart.python_assets.display.charts.rows import intervals
from sepsimart.python_assets.display.common import not_evaluated, notes
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import VALIDATIONS, count, interval_texts
from sepsimart.python_assets.study.scenarios import MAIN

_METRICS = {"auroc": "AUROC", "auprc": "AUPRC", "brier": "Brier score", "calibration_slope": "Calibration slope"}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    scenarios = release.table("scenarios").sort_values("scenario_order")
    if scenarios.empty:
        how = "To try another horizon, outcome, window, panel or cohort, add “scenarios” to the study file."
        yield Callout("This release has no scenarios.", [how], "off")
        return
    scenarios["label"] = scenarios["scenario"].replace(MAIN, "Main analysis")
    yield _cohorts(scenarios)
    yield from notes(list(_reasons(scenarios)))
    estimates = release.table("scenario_metrics").dropna(subset="estimate")
    if not (validations := {name: text for name, text in VALIDATIONS.items() if name in {*estimates["validation"]}}):
        yield not_evaluated(release)
        return
    # The study's own validations come first, since a scenario can add a holdout.
    order = sorted(validations, key=lambda name: name not in release.validations)
    validation = choices.one("Scenarios evaluated", {name: validations[name].capitalize() for name in order})
    metric = choices.one("Metric", _METRICS)
    present = set(estimates.loc[estimates["validation"] == validation, "scorer"])
    scorers = [name for name in dict.fromkeys([*release.scorers.index, *sorted(present)]) if name in present]
    usual = [*release.of_kind("index", "learner"), release.reference(validation)]
    default = [name for name in scorers if name in usual and name != "bei_equal"]
    chosen = choices.several("Scores to draw by scenario", release.labels(scorers), default)
    for scorer in chosen:
        yield _forest(release, scenarios, scorer, validation, metric)
    yield from _tests(release, scenarios, chosen, validation)


def _cohorts(scenarios: pd.DataFrame) -> Table:
    rows = {
        "Scenario": scenarios["label"],
        "What it changes": scenarios["changes"].fillna(""),
        "Stays": scenarios["n_stays"].map(count),
        "Outcome known": scenarios["n_outcome_known"].map(count),
        "Events": scenarios["n_events"].map(count),
    }
    caption = "Each is a whole study, with its own cohort, folds and fits."
    return Table("The scenarios and their cohorts", caption, pd.DataFrame(rows))


def _reasons(scenarios: pd.DataFrame) -> Iterator[str]:
    for name, status, note in scenarios[["scenario", "status", "note"]].fillna("").to_numpy():
        if status == "blocked":
            yield f"“{name}” did not pass its checks, and has no results. {note}".strip()
        elif note:
            yield f"“{name}” is {note}."


def _forest(release: Release, scenarios: pd.DataFrame, scorer: str, validation: str, metric: str) -> Figure:
    found = release.table("scenario_metrics", scorer=scorer, validation=validation, metric=metric)
    rows = scenarios[["scenario", "label", "status"]].merge(found, how="left")
    counts = ", " + rows["n_events"].map(count).astype(object) + " of " + rows["n_stays"].map(count).astype(object)
    absent = rows["note"].map(_why_absent).mask(rows["status"] == "blocked", "blocked")
    rows["text"] = (interval_texts(rows) + counts).where(rows["estimate"].notna(), absent)
    reference = rows.loc[rows["scenario"] == MAIN, "estimate"].max()
    return Figure(
        f"{release.label(scorer)} by scenario",
        f"{VALIDATIONS[validation].capitalize()}, with 95% intervals and the events among the stays. The dashed line "
        "is the main analysis.",
        intervals(rows, _METRICS[metric], reference=reference, width=320),
    )


def _why_absent(note: object) -> str:
    return note.partition(":")[0] if isinstance(note, str) else "not in this scenario"


def _tests(release: Release, scenarios: pd.DataFrame, scorers: list[str], validation: str) -> Iterator[Block]:
    tests = scenarios[["scenario"]].merge(release.table("scenario_comparisons", validation=validation))
    tested = pd.DataFrame({"scorer": scorers}, dtype=object).merge(tests.dropna(subset="auroc_difference"))
    caption = (
        "DeLong's paired test on the stays that both evaluated, and with the same folds, so these AUROCs can "
        "differ from those drawn. "
        "Each score's p-values are corrected for the number of scenarios by Holm's method."
    )
    if others := list(tests.loc[tests["note"] == OTHER_OUTCOME, "scenario"].unique()):
        caption += f" Not tested, since the outcome differs: {wording.listed(f'“{name}”' for name in others)}."
    if len(tested):
        rows = {
            "Score": tested["scorer"].map(release.label),
            "Scenario": tested["scenario"],
            "Stays": tested["n_stays"].map(count),
            "AUROC": tested["auroc_a"].map(wording.number),
            "In the main analysis": tested["auroc_b"].map(wording.number),
            "Difference (95% CI)": interval_texts(tested.assign(estimate=tested["auroc_difference"]), "+.3f"),
            "p": tested["p_holm"].map(wording.p_value),
        }
        yield Table("Each scenario against the main analysis", caption, pd.DataFrame(rows))


def methods(release: Release) -> Iterator[str]:
    names = release.table("scenarios").sort_values("scenario_order")["scenario"][1:]
    if len(names):
        yield (
            f"As sensitivity analyses, the study was repeated under {wording.listed(f'“{name}”' for name in names)}. "
            "In each the cohort and its values were derived again from the same input, and the scores were "
            f"{'' if release.is_frozen else 'fitted and '}evaluated afresh. Where the outcome was the same, AUROCs "
            "were compared with the main analysis by DeLong's paired test on the stays that both evaluated, "
            "with the main analysis's folds."
        )


SECTION = PageSection(blocks, "Validation", 29, heading="Scenarios", subject="scenarios", methods=methods)
