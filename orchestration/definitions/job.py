"""The job that builds a release, and running it in this process."""

from collections.abc import Sequence

import dagster as dg

from sepsimart.orchestration.definitions.assets import study_assets
from sepsimart.orchestration.definitions.graph import NOT_RUN, study_steps
from sepsimart.orchestration.definitions.io_manager import TableIOManager
from sepsimart.orchestration.definitions.names import build_key, io_manager_key, job_name, op_name
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.environment import environment
from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.stopping import sigterm_handler_restored
from sepsimart.python_assets.study.schema import Study


def study_definitions(
    study: Study, assets: Sequence[dg.AssetsDefinition], build: object, *, with_empty: bool = True
) -> dg.Definitions:
    """The assets, their resources, and a job of them. The empty tables of analyses that are off may be left out."""
    selected = (one for one in assets if with_empty or NOT_RUN not in one.group_names_by_key.values())
    job = dg.define_asset_job(
        job_name(study),
        dg.AssetSelection.assets(*selected),
        description="Builds and publishes a release, unless nothing has changed since the last.",
        executor_def=dg.in_process_executor,  # DuckDB has one writer
    )
    tables = TableIOManager(build=build, steps={op_name(study, step): step for step in study_steps(study)})
    resources = {build_key(study): build, io_manager_key(study): tables}
    return dg.Definitions(assets, jobs=[job], resources=resources)


@environment({"DAGSTER_DISABLE_TELEMETRY": "1"})
@sigterm_handler_restored()
def execute(draft: Draft, assets: Sequence[dg.AssetsDefinition] = ()) -> dg.ExecuteInProcessResult:
    """Run the job on an open draft. Where it stops, `draft.failure` says why."""
    definitions = study_definitions(draft.study, assets or study_assets(draft.study), draft, with_empty=False)
    job = definitions.resolve_job_def(job_name(draft.study))
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        result = job.execute_in_process(
            {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}, instance, raise_on_error=False
        )
    if not result.success and not draft.failure:
        causes = {
            event.step_failure_data.error.cls_name
            for event in result.get_step_failure_events()
            if event.step_failure_data.error
        }
        if "DagsterExecutionInterruptedError" in causes:
            raise KeyboardInterrupt
        draft.failure = SepsimartError(f"The job stopped ({', '.join(map(str, causes))}). Please report this fault.")
    return result
