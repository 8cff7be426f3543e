"""Builds a draft's dbt models, on its engine."""

from collections.abc import Sequence

from sepsimart.orchestration.definitions.dbt_runner import Outcome, dbt_project
from sepsimart.orchestration.increments.changed_stays import build_changed_stays
from sepsimart.orchestration.increments.tables import MERGED
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.analyses.analysis import all_analyses


def build_models(draft: Draft, names: Sequence[str]) -> list[Outcome]:
    """The models in the folder of an analysis that is off would have no rows, so DuckDB makes them without dbt."""
    project = dbt_project(draft.study)
    if draft.spark:
        return draft.spark.build(project, names)
    off = {analysis.name for analysis in all_analyses() if not analysis.runs(draft.study)}
    empty = {name for name in names if name not in project.own and project.tables[name]["fqn"][-2] in off}
    for name in empty:
        draft.database.create(name)
    names, kept = [name for name in names if name not in empty], draft.kept_readings
    if kept and kept.is_usable and set(MERGED) <= set(names):
        return build_changed_stays(project, names, draft.database, draft.progress)
    return project.build(names, draft.database.folder)
