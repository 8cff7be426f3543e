"""The resource that opens a study's folder for a run that Dagster starts."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import dagster as dg
from pydantic import Field

from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.definitions.names import job_name
from sepsimart.orchestration.definitions.refresh import open_refresh
from sepsimart.orchestration.definitions.selection import Selection
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.environment import rare_garbage_collection
from sepsimart.python_assets.errors import InputError, without_data
from sepsimart.python_assets.stopping import prompt_exit
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study_file import load_study


@dataclass(frozen=True)
class LoadedStudy:
    """A study as it was when Dagster loaded its definitions."""

    study: Study
    out: Path
    assets: Sequence[dg.AssetsDefinition]
    owns_process: bool
    """True under `sepsimart serve`. Elsewhere the process may be a notebook's, which an interrupt must not end."""

    def reload(self, file: Path) -> Study:
        current = load_study(file)
        # A replaced model file needs no reload, unless it switches other steps on.
        if (current.model_dump(), current.analyses_run) != (self.study.model_dump(), self.study.analyses_run):
            raise InputError(f"{file} has changed since Dagster loaded it. Reload the code location.")
        if dbt_project(current).outline != dbt_project(self.study).outline:
            raise InputError(
                f"{file}: its dbt models or tests are not those that were loaded. Reload the code location."
            )
        return current

    def is_whole_job(self, run: dg.DagsterRun) -> bool:
        """Only that job is sure to run every asset, and in one process."""
        keys, checks, steps = run.asset_selection or frozenset(), run.asset_check_selection, run.step_keys_to_execute
        if run.job_name != job_name(self.study) or run.op_selection:
            return False
        if steps and any(one.op.name not in steps for one in self.assets):
            return False
        is_unselected = not keys and not checks
        return is_unselected or all(
            one.keys <= keys and (checks is None or one.check_keys <= checks) for one in self.assets
        )


class BuildResource(dg.ConfigurableResource[Draft | Selection]):
    """Holds the study's folder while a release is built."""

    force: bool = Field(default=False, description="Compute everything, even if nothing has changed.")
    allow_shrink: bool = Field(default=False, description="Accept a cohort much smaller than the last release's.")
    loaded: dg.ResourceDependency[LoadedStudy]

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Draft | Selection]:
        loaded, log = self.loaded, context.log or dg.get_dagster_logger()
        study, out = loaded.study, loaded.out
        opened = partial(
            open_refresh, study.file, out, log.info, log.warning, allow_shrink=self.allow_shrink, load=loaded.reload
        )
        with rare_garbage_collection(), ExitStack() as held:
            if loaded.owns_process:
                held.enter_context(prompt_exit())
            if not (context.run and loaded.is_whole_job(context.run)):
                yield Selection(study, out, loaded.assets, partial(opened, force=True), self.force)
                return
            try:
                draft = held.enter_context(opened(force=self.force))
            except Exception as error:
                raise dg.Failure(str(without_data(error, "Preparing the run"))) from None
            yield draft
