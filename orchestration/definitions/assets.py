"""A study's Dagster assets: one per table, named after it under the study's name."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, dbt_assets

from sepsimart.expectations.gate import Gate
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.orchestration.definitions.dbt_runner import dbt_build, manifest_json, without_dbt_settings
from sepsimart.orchestration.definitions.graph import PUBLISHED_LAST, dbt_stages, study_steps
from sepsimart.orchestration.exports.export import update_exports
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.publishing import publish
from sepsimart.python_assets.analyses.analysis import Step
from sepsimart.python_assets.errors import ExportError, InputError, without_data
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables, published_tables

Results = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]
EXPORTS = "exports"


class StudyAssets(DagsterDbtTranslator):
    """Names carry the study's prefix, so that several studies can share one Dagster deployment."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.prefix = study.slug
        self.resource = f"build_{self.prefix}"

    def key(self, table: str) -> dg.AssetKey:
        return dg.AssetKey([self.prefix, table])

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        return self.key(dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return "seeds" if dbt_resource_props["resource_type"] == "seed" else str(dbt_resource_props["fqn"][1])

    def definitions(self) -> list[dg.AssetsDefinition]:
        steps = study_steps(self.study)
        stages = dbt_stages(manifest_json(), steps)
        # Under a frozen model `stays` waits for a Python step, and is in the second stage.
        staged = dict.fromkeys([*stages[0], *next(names for names in stages if "stays" in names)])
        results = [table.name for table in published_tables() if table.name not in PUBLISHED_LAST]
        # dagster-dbt reads them to choose the tests.
        with without_dbt_settings():
            models = [self._dbt_stage(number, names) for number, names in enumerate(stages)]
        return [
            *map(self._step, steps),
            *models,
            self._gate(INPUT_GATE, [*staged, "raw_codes", "last_release", "last_coverage"]),
            self._gate(RESULT_GATE, ["input_checks", *results]),
            self._publication(),
            *([self._exports()] if self.study.export else []),
        ]

    def _specs(self, tables: Sequence[str], reads: Sequence[str]) -> list[dg.AssetSpec]:
        declared = [declared_tables()[table] for table in tables]
        deps = [self.key(table) for table in dict.fromkeys(reads)]
        return [
            dg.AssetSpec(
                self.key(table.name),
                deps=deps,
                description=table.description,
                group_name=table.topic,
                skippable=not reads,
            )
            for table in declared
        ]

    @contextmanager
    def _working(self, context: dg.AssetExecutionContext, title: str) -> Iterator[Draft]:
        """Dagster stores an error's text and its causes, so only a message without patient data gets through."""
        draft: Draft = getattr(context.resources, self.resource)
        if draft.failure:
            raise dg.Failure("Skipped, since an earlier step failed.", allow_retries=False)
        inputs, outputs = context.assets_def.dependency_keys, context.assets_def.keys
        if any(key.path[-1] not in draft.made for key in inputs - outputs):
            draft.failure = InputError(
                "A release is built from nothing, so materialise all of the study's assets together."
            )
            self._stop_on_failure(draft)
        if title:
            draft.progress(title)
        try:
            yield draft
            draft.made.update(key.path[-1] for key in outputs)
        except Exception as error:
            draft.failure = without_data(error, title)

    def _stop_on_failure(self, draft: Draft) -> None:
        if draft.failure:
            raise dg.Failure(str(draft.failure), allow_retries=False)

    def _step(self, step: Step) -> dg.AssetsDefinition:
        @dg.multi_asset(
            name=f"{self.prefix}__{step.function.__name__}",
            specs=self._specs(step.writes, step.reads),
            required_resource_keys={self.resource},
        )
        def run_step(context: dg.AssetExecutionContext) -> Results:
            # Everything follows from the first step, so when it yields nothing Dagster skips the rest.
            if reason := getattr(context.resources, self.resource).reason_to_skip:
                context.log.info(reason)
                # An export that failed is still owed.
                if not step.reads:
                    self._export(context)
                return
            with self._working(context, step.title) as draft:
                draft.database.run(step, draft=draft, progress=draft.progress)
            self._stop_on_failure(draft)
            for table in step.writes:
                yield dg.MaterializeResult(
                    asset_key=self.key(table), metadata={"dagster/row_count": draft.database.count(table)}
                )

        return run_step

    def _dbt_stage(self, number: int, names: Sequence[str]) -> dg.AssetsDefinition:
        title = "Building the marts" if number else "Parsing, converting and windowing"

        @dbt_assets(
            manifest=manifest_json(),
            select=" ".join(names),
            name=f"{self.prefix}__dbt_stage_{number}",
            dagster_dbt_translator=self,
            required_resource_keys={self.resource},
        )
        def run_dbt(context: dg.AssetExecutionContext) -> Results:
            with self._working(context, title) as draft:
                outcomes = draft.spark.build(names) if draft.spark else dbt_build(names, draft.database.folder)
                if broken := next((outcome for outcome in outcomes if not outcome.succeeded), None):
                    draft.failure = without_data(RuntimeError(broken.message), f"dbt's {broken.unique_id}")
            self._stop_on_failure(draft)
            nodes = manifest_json()["nodes"]
            for outcome in outcomes:
                node = nodes[outcome.unique_id]
                if node["resource_type"] == "test":
                    tested = self.get_asset_key(nodes[node["attached_node"]])
                    yield dg.AssetCheckResult(passed=True, asset_key=tested, check_name=node["name"])
                else:
                    yield dg.MaterializeResult(asset_key=self.key(node["name"]), metadata={"seconds": outcome.seconds})

        return run_dbt

    def _gate(self, gate: Gate, reads: Sequence[str]) -> dg.AssetsDefinition:
        table = f"{gate.name}_checks"
        specs = [
            dg.AssetCheckSpec(
                check.name, asset=self.key(table), description=check.description, blocking=check.blocks(self.study)
            )
            for check in gate.checks_for(self.study)
        ]

        @dg.multi_asset(
            name=f"{self.prefix}__{gate.name}_gate",
            specs=self._specs([table], reads),
            check_specs=specs,
            required_resource_keys={self.resource},
        )
        def run_gate(context: dg.AssetExecutionContext) -> Results:
            with self._working(context, f"Checking the {gate.name}") as draft:
                verdict = gate.run(draft.database)
                draft.database.write(table, verdict.rows)
            self._stop_on_failure(draft)
            draft.failure = verdict.error
            yield dg.MaterializeResult(asset_key=self.key(table))
            for spec in specs:
                yield dg.AssetCheckResult(
                    passed=spec.name not in verdict.problems,
                    check_name=spec.name,
                    description=verdict.problems.get(spec.name),
                    severity=dg.AssetCheckSeverity.ERROR if spec.blocking else dg.AssetCheckSeverity.WARN,
                )

        return run_gate

    def _publication(self) -> dg.AssetsDefinition:
        @dg.multi_asset(
            name=f"{self.prefix}__publish",
            specs=self._specs(PUBLISHED_LAST, ["result_checks"]),
            required_resource_keys={self.resource},
        )
        def run_publication(context: dg.AssetExecutionContext) -> Results:
            with self._working(context, "Publishing") as draft:
                publish(draft)
            self._stop_on_failure(draft)
            yield from (dg.MaterializeResult(asset_key=self.key(table)) for table in PUBLISHED_LAST)

        return run_publication

    def _exports(self) -> dg.AssetsDefinition:
        @dg.asset(
            key=self.key(EXPORTS),
            deps=[self.key("release")],
            description="The release, in each destination that the study file lists under `export`.",
            group_name="release",
            required_resource_keys={self.resource},
        )
        def run_exports(context: dg.AssetExecutionContext) -> None:
            self._export(context)

        return run_exports

    def _export(self, context: dg.AssetExecutionContext) -> None:
        """It reads the published warehouse alone, so unlike the other assets it can be materialised by itself."""
        draft: Draft = getattr(context.resources, self.resource)
        if not draft.failure:
            try:
                update_exports(draft.study, draft.out, draft.progress)
            except ExportError as error:
                draft.failure = error
        self._stop_on_failure(draft)
