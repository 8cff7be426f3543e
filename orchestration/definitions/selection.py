"""Materialises any selection of a study's assets.

Dagster runs only the selected assets, but a release is published whole. So the first of them to start runs the whole
job inside itself: the selection and all downstream of it are computed, and the other steps come from the cache.
The other selected assets, which may be in other processes, then only report their tables.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
from filelock import FileLock
from pydantic import BaseModel

from sepsimart.orchestration.definitions.graph import EXPORTS, HISTORY, leave_empty, study_steps
from sepsimart.orchestration.definitions.job import execute
from sepsimart.orchestration.definitions.materialising import Events, selected_in_order, table_result
from sepsimart.orchestration.definitions.refresh import export_again
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.disk import write_whole
from sepsimart.python_assets.errors import without_data
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.workspace import CACHE, make_folder

_OUTCOME_KEPT_SECONDS = 7 * 24 * 3600
_Event = dg.AssetMaterialization | dg.AssetCheckEvaluation


class _Outcome(BaseModel):
    """What the first asset of a run leaves for the others."""

    failure: str | None = None
    data_version: str = "unknown"
    row_counts: dict[str, int] = {}


@dataclass(frozen=True)
class Selection:
    study: Study
    out: Path
    assets: Sequence[dg.AssetsDefinition]
    open_draft: Callable[[], AbstractContextManager[Draft]]
    force: bool

    def materialise(self, context: dg.AssetExecutionContext) -> Events:
        file = self.out / CACHE / f"run-{context.run.run_id}.json"
        make_folder(self.out)
        make_folder(file.parent)
        with FileLock(file.with_name("run.lock"), mode=0o660):
            if not file.exists():
                _forget_old_runs(file.parent)
                outcome, events = self._run(self._selected(context), context)
                write_whole(file, outcome.model_dump_json(), 0o640)
                yield from events
        outcome = _Outcome.model_validate_json(file.read_bytes())
        if outcome.failure:
            raise dg.Failure(outcome.failure, allow_retries=False)
        for key in selected_in_order(context):
            yield table_result(key, outcome.row_counts.get(key.path[-1]), outcome.data_version)

    def _selected(self, context: dg.AssetExecutionContext) -> set[str]:
        """The study's tables in this run, and those whose checks are. A re-execution names steps instead."""
        layer, steps = context.job_def.asset_layer, context.run.step_keys_to_execute
        in_job = {*layer.executable_asset_keys, *(check.asset_key for check in layer.asset_graph.asset_check_keys)}
        in_run = (assets for assets in self.assets if not steps or assets.op.name in steps)
        return {key.path[-1] for assets in in_run for key in assets.keys & in_job} | {
            key.path[-1] for key in context.selected_asset_keys
        }

    def _run(self, selected: set[str], context: dg.AssetExecutionContext) -> tuple[_Outcome, Sequence[_Event]]:
        events = []
        try:
            if selected == {EXPORTS}:
                export_again(self.study, self.out, context.log.info)
                return _Outcome(), []
            with self.open_draft() as draft:
                unchanged = set[str]()
                if not self.force:
                    draft.cache.must_compute = frozenset(downstream(self.study, self.assets, selected))
                    if draft.previous and not self.study.reads_catalogue and draft.has_inputs_of(draft.previous):
                        tables = {key.path[-1] for assets in self.assets for key in assets.keys}
                        unchanged = tables - draft.cache.must_compute - {"input_checks"}
                result = execute(draft, self.assets)
                events = list(_reported(result, selected | (unchanged - draft.cache.computed)))
                if draft.failure:
                    raise draft.failure
                return _Outcome(data_version=draft.data_version, row_counts=draft.database.row_counts(selected)), events
        except Exception as error:
            return _Outcome(failure=str(without_data(error, "Preparing the run"))), events


def downstream(study: Study, assets: Sequence[dg.AssetsDefinition], selected: Collection[str]) -> set[str]:
    """The selection, what every release has anew, and all that follows from them."""
    reads = {spec.key.path[-1]: {dep.asset_key.path[-1] for dep in spec.deps} for one in assets for spec in one.specs}
    # A step writes all of its tables at once.
    steps = [set(step.writes) for step in study_steps(study) if step.function is not leave_empty]
    changed, before = {*selected, *HISTORY.writes}, set[str]()
    while changed != before:
        before = set(changed)
        changed.update(*(tables for tables in steps if tables & before))
        changed.update(table for table, parents in reads.items() if parents & before)
    return changed


def _reported(result: dg.ExecuteInProcessResult, left_out: Collection[str]) -> Iterator[_Event]:
    """The inner run's events, without what points into its own temporary record of events."""
    for event in result.get_asset_materialization_events():
        made = event.step_materialization_data.materialization
        if made.asset_key.path[-1] not in left_out:
            tags = {name: value for name, value in (made.tags or {}).items() if "event_pointer" not in name}
            yield dg.AssetMaterialization(made.asset_key, metadata=made.metadata, tags=tags)
    for check in result.get_asset_check_evaluations():
        yield dg.AssetCheckEvaluation(
            check.asset_key, check.check_name, check.passed, severity=check.severity, description=check.description
        )


def _forget_old_runs(cache: Path) -> None:
    for file in cache.glob("run-*.json"):
        if time.time() - file.stat().st_mtime > _OUTCOME_KEPT_SECONDS:
            file.unlink()
