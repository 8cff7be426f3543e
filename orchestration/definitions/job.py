"""The one job that builds a release, and running it in this process."""

import dagster as dg

from sepsimart.orchestration.definitions.assets import EXPORTS, StudyAssets
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.environment import environment
from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.study.schema import Study


def job_name(study: Study) -> str:
    return f"refresh_{study.slug}"


def study_definitions(study: Study, draft: dg.ResourceDefinition, *, up_to: str = "release") -> dg.Definitions:
    """The assets, and a job of everything that the table `up_to` needs. DuckDB has one writer, so it is one process."""
    assets = StudyAssets(study)
    last = EXPORTS if up_to == "release" and study.export else up_to
    selection = dg.AssetSelection.assets(assets.key(last)).upstream().required_multi_asset_neighbors()
    job = dg.define_asset_job(job_name(study), selection, executor_def=dg.in_process_executor)
    return dg.Definitions(assets.definitions(), jobs=[job], resources={assets.resource: draft})


@environment({"DAGSTER_DISABLE_TELEMETRY": "1"})
def execute(draft: Draft, *, up_to: str = "release") -> dg.ExecuteInProcessResult:
    """Run the job on an open draft. Where it stops, `draft.failure` says why."""
    definitions = study_definitions(draft.study, dg.ResourceDefinition.hardcoded_resource(draft), up_to=up_to)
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
