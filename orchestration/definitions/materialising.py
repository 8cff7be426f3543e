"""What every asset of a study does around its own work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from sepsimart.orchestration.definitions.names import build_key
from sepsimart.orchestration.exports.export import update_exports
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.errors import without_data
from sepsimart.python_assets.study.schema import Study

Result = dg.MaterializeResult[Any] | dg.AssetCheckResult
Events = Iterator[Result | dg.AssetMaterialization | dg.AssetCheckEvaluation]


def materialise(
    context: dg.AssetExecutionContext, study: Study, title: str, work: Callable[[Draft], Sequence[Result] | None]
) -> Events:
    """Do an asset's work on the run's draft, and report its tables.

    The work returns the results of its checks, if it has any. It blocks the release by setting `draft.failure`.
    """
    draft = getattr(context.resources, build_key(study))
    if not isinstance(draft, Draft):  # a `Selection`: this run has only some of the assets, or several processes
        yield from draft.materialise(context)
        return
    if draft.failure:
        raise dg.Failure("Skipped, since an earlier step failed.", allow_retries=False)
    with without_patient_data(draft, title):
        if draft.reason_to_skip:
            # Every asset follows from the first, so Dagster skips them all when that yields nothing.
            context.log.info(draft.reason_to_skip)
            update_exports(study, draft.out, draft.progress)  # one that failed last time is still owed
            return
        if title:
            draft.progress(title)
        keys, results = selected_in_order(context), list(work(draft) or [])
        if not draft.failure:
            reported = {result.asset_key for result in results if isinstance(result, dg.MaterializeResult)}
            counts = draft.database.row_counts([key.path[-1] for key in keys])
            results[:0] = (
                table_result(key, counts.get(key.path[-1]), draft.data_version) for key in keys if key not in reported
            )
    yield from results
    if draft.failure:
        raise dg.Failure(str(draft.failure), allow_retries=False)


def selected_in_order(context: dg.AssetExecutionContext) -> list[dg.AssetKey]:
    """Dagster wants each table reported after those that it reads."""
    order = TopologicalSorter(context.assets_def.asset_deps).static_order()
    return [key for key in order if key in context.selected_asset_keys]


def table_result(key: dg.AssetKey, n_rows: int | None, version: str, **more: Any) -> dg.MaterializeResult[Any]:
    metadata = {} if n_rows is None else {"dagster/row_count": n_rows}
    return dg.MaterializeResult(asset_key=key, metadata=metadata, data_version=dg.DataVersion(version), **more)


@contextmanager
def without_patient_data(draft: Draft, doing: str) -> Iterator[None]:
    """Dagster stores an error's text and its causes, which may quote values. This gives it a safe message instead."""
    try:
        yield
    except Exception as error:
        draft.failure = without_data(error, doing)
        raise dg.Failure(str(draft.failure), allow_retries=False) from None
