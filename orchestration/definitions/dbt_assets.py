"""The dbt models as assets, and their tests as asset checks."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, dbt_assets

from sepsimart.orchestration.definitions.building import build_models
from sepsimart.orchestration.definitions.dbt_runner import dbt_project, without_dbt_settings
from sepsimart.orchestration.definitions.graph import STAGING_TITLE
from sepsimart.orchestration.definitions.materialising import Events, materialise
from sepsimart.orchestration.definitions.names import asset_key, build_key, io_manager_key
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.study.schema import Study


class _Translator(DagsterDbtTranslator):
    def __init__(self, study: Study, stages: Sequence[Sequence[str]]) -> None:
        super().__init__()
        self.study = study
        self.stages = {name: number for number, names in enumerate(stages) for name in names}

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return asset_key(self.study, dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        package, layer, *_ = dbt_resource_props["fqn"]
        if package != "sepsimart":
            return "own_models"
        if dbt_resource_props["resource_type"] == "seed":
            return "seeds"
        if layer not in ("intermediate", "marts"):
            return str(layer)
        # These two layers run both before and after the fits. Grouped by stage, the graph reads from left to right.
        stage = self.stages.get(dbt_resource_props["name"], 0)
        if stage <= self.stages["stays"]:
            return "cohort"
        return "scores" if stage <= self.stages["scores"] else "summaries"


def dbt_stage_assets(study: Study, stages: Sequence[Sequence[str]]) -> list[dg.AssetsDefinition]:
    """One definition for each stage, and so one invocation of dbt."""
    translator = _Translator(study, stages)
    with without_dbt_settings():  # dagster-dbt reads them to choose the tests
        return [_stage(study, number, names, translator) for number, names in enumerate(stages)]


def _stage(study: Study, number: int, names: Sequence[str], translator: _Translator) -> dg.AssetsDefinition:
    project = dbt_project(study)

    @dbt_assets(
        manifest=project.manifest,
        select=project.selection(names),
        exclude=project.excluded,
        name=f"{study.slug}__dbt_stage_{number}",
        dagster_dbt_translator=translator,
        io_manager_key=io_manager_key(study),
        required_resource_keys={build_key(study)},
    )
    def stage(context: dg.AssetExecutionContext) -> Events:
        title = "Building the marts" if number else STAGING_TITLE
        yield from materialise(context, study, title, lambda draft: _build(context, draft, names))

    return stage


def _build(context: dg.AssetExecutionContext, draft: Draft, names: Sequence[str]) -> list[dg.AssetCheckResult]:
    outcomes = build_models(draft, names)
    checks = {spec.metadata["dagster_dbt/unique_id"]: spec for spec in context.assets_def.check_specs}
    return [
        dg.AssetCheckResult(
            passed=outcome.status == "pass",
            asset_key=spec.asset_key,
            check_name=spec.name,
            severity=dg.AssetCheckSeverity.ERROR if spec.blocking else dg.AssetCheckSeverity.WARN,
        )
        for outcome in outcomes
        if (spec := checks.get(outcome.unique_id))
    ]
