"""The first page: whether the scores beat what the hospital has already, and on whom."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.dashboard.sections.cohort_flow import flow_figure, has_criteria
from sepsimart.dashboard.sections.verdict import verdict
from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Facts, Figure, Heading, Table, Text
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.common import auroc_chart, event_rate, not_evaluated
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count, listed, percent
from sepsimart.python_assets.verdicts import references

_FLOW = {
    "all": "In the cohort",
    "outcome_known": "With a known outcome",
    "index": "Known outcome, enough markers for the index",
    "training": "Known outcome, used for fitting",
    "holdout": "Known outcome, held out to evaluate the scores",
}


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
    if has_criteria(release):
        yield flow_figure(release)
    yield _flow(release)
    for grouped_by, groups in (("outcome", ("no_event", "event")), ("split", ("training", "holdout"))):
        if not release.table("baseline_table", grouped_by=grouped_by).empty:
            yield _characteristics(release, grouped_by, groups)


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


def _flow(release: Release) -> Figure:
    steps = ["all", "outcome_known", *(["index"] if release.ran("index") else [])]
    if release.cohort("holdout")["n_stays"] != 0 and not release.is_frozen:
        steps += ["training", "holdout"]
    rows = pd.DataFrame([release.cohort(step) for step in steps])
    rows["label"], rows["value"] = [_FLOW[step] for step in steps], rows["n_stays"]
    rows["text"] = [
        "withheld"
        if pd.isna(n_stays)
        else count(n_stays) + (f", with {count(n_events)} events" if n_events > 0 else "")
        for n_stays, n_events in zip(rows["n_stays"], rows["n_events"], strict=True)
    ]
    title = "Stays in each analysis" if has_criteria(release) else "Cohort flow"
    caption = "“Data and drift” accounts for the rows of the files that are not in the cohort."
    return Figure(title, caption, bars(rows, "Stays", axis_format=",d", width=480))


def _characteristics(release: Release, grouped_by: str, groups: tuple[str, str]) -> Table:
    tests = release.table("baseline_tests", grouped_by=grouped_by).set_index(["role", "variable"])
    table = release.table("baseline_table", grouped_by=grouped_by).fillna({"level": ""})
    headers = {group: group.replace("_", " ").capitalize() for group in ("all", *groups)}
    sizes = (table["n_observed"] + table["n_missing"]).groupby(table["stay_group"]).max()
    lines = [{"Variable": "Stays", **{header: count(sizes.get(group)) for group, header in headers.items()}}]
    for (role, variable, level), rows in table.groupby(["role", "variable", "level"]):
        by_group = rows.drop_duplicates("stay_group").set_index("stay_group").reindex(list(headers))
        test = tests.reindex([(role, variable)]).iloc[0]
        lines.append(
            {
                "Variable": release.name_and_unit(str(variable)) + (f": {level}" if level else ""),
                **{headers[str(group)]: _summary(row) for group, row in by_group.iterrows()},
                "Missing": count(by_group["n_missing"].iloc[0]),
                "Std. difference": wording.number(test["standardised_difference"], ".2f"),
                "p": wording.p_value(test["p_value"]),
            }
        )
    caption = (
        "Stays with a known outcome. Mean ± SD, median (quartiles), or count (share). The p-values are uncorrected."
    )
    return Table(f"Characteristics by {grouped_by}", caption, pd.DataFrame(lines).fillna(""), is_folded=True)


def _summary(row: "pd.Series[float]") -> str:
    measure, summary = wording.measure, str(row["summary"])
    if summary == "count" and pd.notna(row["n_level"]):
        return f"{count(row['n_level'])} ({percent(row['share'])})"
    if summary == "mean_sd" and pd.notna(row["mean"]):
        return f"{measure(row['mean'])} ± {measure(row['sd'])}"
    if summary == "median_iqr" and pd.isna(row["q1"]):
        return measure(row["median"])
    if summary == "median_iqr":
        return f"{measure(row['median'])} ({measure(row['q1'])} to {measure(row['q3'])})"
    return wording.ABSENT
