"""Takes each scenario as far as its metrics, and gathers the results."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile

import pandas as pd

from sepsimart.expectations.gate import Gate
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.orchestration.definitions.building import build_models
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.definitions.graph import (
    LANDING,
    LAST_RELEASE,
    dbt_stages,
    gated_tables,
    study_steps,
    upstream,
)
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.scenarios.copying import copy_for
from sepsimart.python_assets.analyses.analysis import Parts, Step, Tables
from sepsimart.python_assets.analyses.scenarios.pairing import (
    COUNTS,
    PREDICTIONS,
    paired_tests,
    shared_stays,
    with_holm,
)
from sepsimart.python_assets.analyses.scenarios.same_folds import on_same_folds
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import without_data
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.study.changes import described_changes
from sepsimart.python_assets.study.scenarios import MAIN
from sepsimart.python_assets.study.schema import Study

# The other checks of the result are on tables that a scenario does not make.
_OF_FITS = ("weights_sum_to_one", "patients_stay_together", "predictions_are_unique")
_FIT_GATE = Gate("result", [check for check in RESULT_GATE.checks if check.name in _OF_FITS])
_STAYS = """
    with cells as (
        select stay_id, concat_ws('|', marker, round(value, 6)) as cell from marker_values where value is not null
        union all
        select stay_id, concat_ws('|', covariate, round(value, 6), level) from covariate_values
        where value is not null or level is not null
    )
    select stay_id, patient_id, outcome, weight, hex(coalesce(bit_xor(md5_number_lower(cell)), 0)) as values_digest
    from stays left join cells using (stay_id) group by all
"""


def scenario_tables(main: Draft) -> Parts:
    ours = _results(main.database)
    yield from _named(MAIN, ours | {"scenarios": _description(main.database, main.study, 0, None)})
    tests = []
    for order, (name, scenario) in enumerate(main.study.scenario_studies.items(), start=1):
        with _opened(name, scenario, main) as draft:
            reason = _make("metrics", name, draft) or _objection(_FIT_GATE, draft.database)
            tables = {} if reason else _results(draft.database)
            if not reason:
                tests.append(_tests(ours, tables, main.database, draft.database).assign(scenario=name))
            tables["scenarios"] = _description(draft.database, main.study, order, reason)
        yield from _named(name, tables)
    yield "scenario_comparisons", with_holm(stack(tests))


def check_scenarios(main: Draft) -> pd.DataFrame:
    """The rows of the table `scenarios`, as far as the input gate decides them."""
    rows = []
    for order, (name, scenario) in enumerate(main.study.scenario_studies.items(), start=1):
        with _opened(name, scenario, main) as draft:
            reason = _make("input_checks", name, draft)
            rows.append(_description(draft.database, main.study, order, reason).assign(scenario=name))
    return stack(rows)


@contextmanager
def _opened(name: str, scenario: Study, main: Draft) -> Iterator[Draft]:
    """The scenario's draft. Its progress and its errors carry its name."""
    main.progress(f"Scenario {name!r}")
    try:
        with copy_for(scenario, main) as draft:
            yield replace(draft, progress=lambda doing: main.progress(f"Scenario {name!r}: {doing}"))
    except Exception as error:
        failure = without_data(error, "Running it")
        raise type(failure)(f"{main.study.file}, scenario {name!r}: {failure}") from None


def _make(target: str, scenario: str, draft: Draft) -> str | None:
    """Run the steps and dbt models that a table needs and the draft lacks. Returns why the input gate stopped them."""
    database, project, steps = draft.database, dbt_project(draft.study), study_steps(draft.study)
    stages = dbt_stages(project.parents, steps)
    gate = Step(lambda: {}, "", ["input_checks"], after=gated_tables(project, stages))
    # A scenario's cohort is not held to the size of the last release.
    steps = [gate, *(step for step in steps if step not in (LANDING, LAST_RELEASE))]
    reads = project.parents | {table: step.reads for step in steps for table in step.writes}
    lacking = upstream([target], reads) & reads.keys() - (project.parents.keys() & database.stored_tables().keys())
    for stage in [*stages, []]:
        while step := next((s for s in steps if lacking & {*s.writes} and not lacking & {*s.reads}), None):
            lacking -= {*step.writes}
            if step is not gate:
                draft.cache.run(step, database, partial(_run, step, draft), scenario)
            elif reason := _objection(INPUT_GATE, database):
                return reason
        build_models(draft, [name for name in stage if name in lacking])
        lacking -= {*stage}
    return None


def _run(step: Step, draft: Draft) -> None:
    """Runs a step without what `metrics` does not need: subgroups, and `scorer_scores`, which the fits yield last."""
    study = draft.study.model_copy(update={"subgroups": []})
    parts = draft.database.parts(step, study=study, draft=draft, progress=draft.progress)
    with closing(parts):
        for table, rows in takewhile(lambda part: part[0] != "scorer_scores", parts):
            draft.database.write(table, rows)


def _objection(gate: Gate, database: WorkingDatabase) -> str | None:
    verdict = gate.run(database)
    blocking = verdict.rows.loc[verdict.rows["blocking"].astype(bool), "name"].unique()
    return " ".join(verdict.problems[name] for name in blocking if name in verdict.problems) or None


def _results(database: WorkingDatabase) -> dict[str, pd.DataFrame]:
    return {
        "scenario_metrics": database.read("metrics"),
        "scenario_stays": database.query(_STAYS),
        "scenario_predictions": database.query(PREDICTIONS),
    }


def _tests(ours: Tables, theirs: Tables, main: WorkingDatabase, scenario: WorkingDatabase) -> pd.DataFrame:
    stays, predictions = shared_stays(ours["scenario_stays"], theirs["scenario_stays"]), theirs["scenario_predictions"]
    if stays["agrees"].all():
        predictions = on_same_folds(predictions, scenario, main)
    return paired_tests(stays, ours["scenario_predictions"], predictions, scenario.study.gates.min_events)


def _description(database: WorkingDatabase, main: Study, order: int, reason: str | None) -> pd.DataFrame:
    changes, status = described_changes(main, database.study), "blocked" if reason else "estimated"
    return database.query(COUNTS).assign(scenario_order=order, changes=changes or None, status=status, note=reason)


def _named(scenario: str, tables: Tables) -> Parts:
    return ((table, rows.assign(scenario=scenario)) for table, rows in tables.items())
