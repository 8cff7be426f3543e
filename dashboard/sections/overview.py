"""The first page: whether the scores beat what the hospital has already, and on whom."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.dashboard.sections.characteristics import characteristics
from sepsimart.dashboard.sections.cohort_flow import flow_figure, flow_table
from sepsimart.dashboard.sections.verdict import verdict
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Facts, Figure, Heading, Text
from sepsimart.python_assets.display.common import auroc_chart, event_rate, not_evaluated
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count, listed, percent
from sepsimart.python_assets.verdicts import references


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    yield verdict(release) if release.validation else not_evaluated(release)
    yield _facts(release)
    for _, model in release.table("frozen_model").iterrows():
        size = f"{count(model['n_stays'])} stays of " if pd.notna(model["n_stays"]) else ""
        yield Text(
            f"The scores come from a frozen model of {model['outcome_name']}, fitted on {size}“{model['study']}”."
        )
    if release.validation:
        aurocs = release.aurocs(release.validation)
        shown = aurocs["kind"].isin(["index", "learner", "comparator"])
        shown |= aurocs["scorer"].isin(references(aurocs))
        yield Figure(
            f"How well each score ranks, {wording.VALIDATIONS[release.validation]}",
            "The AUROC is the chance that a stay with the event scores worse than one without it. "
            "Lines are 95% intervals." + ("" if release.is_frozen else " No stay is evaluated by a fit that saw it."),
            auroc_chart(release, aurocs[shown].sort_values("estimate", ascending=False), width=520),
        )
    if cautions := list(_cautions(release)):
        yield Callout("Read with care", cautions, "warning")
    yield Heading("The cohort")
    yield flow_figure(release)
    yield from characteristics(release)
    yield flow_table(release)


def _facts(release: Release) -> Facts:
    everyone, known = release.cohort("all"), release.cohort("outcome_known")
    facts = {"Stays": count(everyone["n_stays"])}
    if everyone["n_patients"] < everyone["n_stays"]:
        facts["Patients"] = count(everyone["n_patients"])
    if pd.notna(known["n_stays"]):
        facts["With a known outcome"] = count(known["n_stays"])
    if release.has_outcomes and pd.notna(everyone["n_events"]):
        rate = event_rate(release, "outcome_known")
        share = f" ({percent(rate)})" if pd.notna(rate) else ""
        facts[f"Events: {release.about['outcome_name']}"] = count(everyone["n_events"]) + share
    checks = release.table("quality_checks")
    facts["Checks passed"] = f"{checks['passed'].sum()} of {len(checks)}"
    return Facts(facts)


def _cautions(release: Release) -> Iterator[str]:
    if release.validation and release.table("frozen_model")["training_record"].isna().any():
        yield "Without the model's private file, every stay counts as new, as it is at another hospital."
    for note, inputs in release.table("frozen_inputs").groupby("note"):
        yield f"{listed(inputs['name'].map(release.name))}: {note}."
    yield from _too_few_stays(release)
    if against := list(release.table("marker_weights", direction_agrees=False)["marker"]):
        yield f"In training, these markers ran against their declared direction: {listed(map(release.name, against))}."
    drifted = release.table("drift", drifted=True).drop_duplicates(["kind", "name"])
    if len(drifted):
        names = [
            (release.label if row.kind == "score" else release.name)(str(row.name)) for row in drifted.itertuples()
        ]
        since = "the cohort that the model was fitted on" if release.is_frozen else "the earlier stays, in the latest"
        yield f"Drifted from {since}: {listed(names)}."
    if n_failed := len(release.table("quality_checks", passed=False)):
        yield f"Checks that failed without blocking the release: {n_failed}. See “Data and drift”."


def _too_few_stays(release: Release) -> Iterator[str]:
    fitted = release.of_kind("index", "learner")
    sizes = release.table("sample_sizes").set_index("scorer").reindex(fitted)
    needs = [
        release.label(str(scorer)) + (f" (it needs {count(required)} stays)" if pd.notna(required) else "")
        for scorer, required in sizes.loc[~sizes["is_sufficient"].fillna(True), "required_stays"].items()
    ]
    if needs:
        text = f"By Riley's criteria, there are too few training stays for a stable fit of {listed(needs)}."
        if uncounted := list(map(release.label, sizes.index[sizes["is_sufficient"].isna()])):
            text += f" They cannot be applied to {listed(uncounted)}; such models usually need more."
        yield text
