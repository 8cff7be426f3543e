"""`sepsimart check`: a run as far as the input gate. It keeps no record, so it does not start Dagster."""

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.orchestration.definitions.building import build_models
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.definitions.graph import (
    LANDING,
    LAST_RELEASE,
    RECOGNITION,
    STAGING_TITLE,
    dbt_stages,
    gated_tables,
    study_steps,
)
from sepsimart.orchestration.releases.draft import Draft


def check_input(draft: Draft) -> None:
    """Fill `input_checks`, and set `draft.failure` if the gate blocks."""
    database, project = draft.database, dbt_project(draft.study)
    stages = dbt_stages(project.parents, study_steps(draft.study))
    gated = gated_tables(project, stages)
    for steps, stage in zip([(LANDING, LAST_RELEASE), (RECOGNITION,)], stages, strict=False):
        if names := [name for name in stage if name in gated]:
            for step in steps:
                draft.progress(step.title)
                database.run(step, draft=draft)
            draft.progress(STAGING_TITLE)
            build_models(draft, names)
    draft.progress("Checking the input")
    verdict = INPUT_GATE.run(database)
    database.write("input_checks", verdict.rows)
    draft.failure = verdict.error
