"""A study's Dagster assets: one per table, named after it under the study's name."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dagster as dg

from sepsimart.expectations.gate import Gate
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.orchestration.definitions.dbt_assets import dbt_stage_assets
from sepsimart.orchestration.definitions.dbt_docs import keep_manifest
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.definitions.graph import (
    EXPORTS,
    PUBLISHED_LAST,
    dbt_stages,
    gated_tables,
    group_of,
    study_steps,
)
from sepsimart.orchestration.definitions.materialising import Events, Result, materialise, table_result
from sepsimart.orchestration.definitions.names import asset_key, build_key, io_manager_key, op_name
from sepsimart.orchestration.definitions.own_tests import run_own_tests, with_own_tests
from sepsimart.orchestration.exports.export import update_exports
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.publishing import publish
from sepsimart.python_assets.analyses.analysis import Step
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables, published_tables
from sepsimart.python_assets.warehouse.workspace import LAST_ATTEMPT


def study_assets(study: Study) -> list[dg.AssetsDefinition]:
    steps = study_steps(study)
    project = dbt_project(study)
    stages = dbt_stages(project.parents, steps)
    results = [table.name for table in published_tables() if table.name not in PUBLISHED_LAST]
    return [
        *(_step(study, step) for step in steps),
        *dbt_stage_assets(study, stages),
        _gate(study, INPUT_GATE, [*gated_tables(project, stages), "raw_codes", "last_release", "last_coverage"]),
        _gate(study, RESULT_GATE, ["input_checks", *results, *project.own]),
        _publication(study),
        *([_exports(study)] if study.export else []),
    ]


def _specs(study: Study, group: str, tables: Sequence[str], reads: Sequence[str]) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(
            asset_key(study, table.name),
            deps=[asset_key(study, name) for name in dict.fromkeys(reads)],
            description=table.description,
            group_name=group,
            kinds={"python", "duckdb"},
            metadata={
                "dagster/column_schema": dg.TableSchema(
                    [dg.TableColumn(column.name, column.data_type, column.description) for column in table.columns]
                )
            },
        ).with_io_manager_key(io_manager_key(study))
        for table in map(declared_tables().__getitem__, tables)
    ]


def _step(study: Study, step: Step) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=op_name(study, step),
        specs=_specs(study, group_of(step), step.writes, step.reads),
        ins={table: dg.AssetIn(asset_key(study, table)) for table in step.inputs},
        can_subset=True,
        required_resource_keys={build_key(study)},
    )
    def compute(context: dg.AssetExecutionContext, **tables: Any) -> Events:
        def write_tables(draft: Draft) -> None:
            # The step writes its rows as it makes them. As outputs they would stay in memory until the run ends.
            run = partial(draft.database.run, step, draft=draft, progress=draft.progress, **tables)
            if draft.cache.run(step, draft.database, run):
                draft.progress(f"{step.title}: unchanged since the last run")

        yield from materialise(context, study, step.title, write_tables)

    return compute


def _gate(study: Study, gate: Gate, reads: Sequence[str]) -> dg.AssetsDefinition:
    table = f"{gate.name}_checks"
    key = asset_key(study, table)
    specs = [
        dg.AssetCheckSpec(check.name, asset=key, description=check.description, blocking=check.blocks(study))
        for check in with_own_tests(gate, study).checks_for(study)
    ]

    def run_checks(draft: Draft) -> list[Result]:
        verdict = run_own_tests(gate, draft).run(draft.database)
        draft.failure = verdict.error
        draft.validations |= verdict.validations
        if gate is INPUT_GATE:
            keep_manifest(dbt_project(draft.study).manifest, draft.database.folder / LAST_ATTEMPT)
        only_warn = set(verdict.rows["name"][~verdict.rows["blocking"].astype(bool)])
        checks = (
            dg.AssetCheckResult(
                passed=spec.name not in verdict.problems,
                check_name=spec.name,
                description=verdict.problems.get(spec.name),
                severity=dg.AssetCheckSeverity.WARN if spec.name in only_warn else dg.AssetCheckSeverity.ERROR,
            )
            for spec in specs
        )
        return [table_result(key, len(verdict.rows), draft.data_version, value=verdict.rows), *checks]

    @dg.multi_asset(
        name=f"{study.slug}__{gate.name}_gate",
        specs=_specs(study, f"{gate.name}_gate", [table], reads),
        check_specs=specs,
        can_subset=True,
        required_resource_keys={build_key(study)},
    )
    def compute(context: dg.AssetExecutionContext) -> Events:
        yield from materialise(context, study, f"Checking the {gate.name}", run_checks)

    return compute


def _publication(study: Study) -> dg.AssetsDefinition:
    def publish_and_prune(draft: Draft) -> None:
        publish(draft, dbt_project(draft.study).own)
        draft.is_published = True
        draft.cache.prune()
        if draft.file_cache:
            draft.file_cache.prune()

    @dg.multi_asset(
        name=f"{study.slug}__publish",
        specs=_specs(study, "release", PUBLISHED_LAST, ["result_checks"]),
        can_subset=True,
        required_resource_keys={build_key(study)},
    )
    def compute(context: dg.AssetExecutionContext) -> Events:
        yield from materialise(context, study, "Publishing", publish_and_prune)

    return compute


def _exports(study: Study) -> dg.AssetsDefinition:
    @dg.asset(
        key=asset_key(study, EXPORTS),
        deps=[asset_key(study, "release")],
        description="The release, in each destination that the study file lists under `export`.",
        group_name="release",
        output_required=False,
        required_resource_keys={build_key(study)},
    )
    def compute(context: dg.AssetExecutionContext) -> Events:
        yield from materialise(context, study, "", lambda draft: update_exports(study, draft.out, draft.progress))

    return compute
