"""The I/O manager of a study's tables."""

from typing import Any

import dagster as dg
import duckdb
import pandas as pd

from sepsimart.orchestration.definitions.materialising import without_patient_data
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.warehouse.connection import open_warehouse
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE


class TableIOManager(dg.ConfigurableIOManager):
    """Loads a step's tables from the working database, each as its parameter is annotated.

    An asset of the user's own is given the published table, as a frame.
    """

    build: dg.ResourceDependency[Any]
    steps: dg.ResourceDependency[Any]
    """The study's steps, by the names of their ops."""

    def handle_output(self, context: dg.OutputContext, obj: pd.DataFrame) -> None:
        with without_patient_data(self.build, f"Writing {context.asset_key.path[-1]}"):
            self.build.database.write(context.asset_key.path[-1], obj)

    def load_input(self, context: dg.InputContext) -> pd.DataFrame | duckdb.DuckDBPyRelation | None:
        table, step = context.asset_key.path[-1], self.steps.get(context.op_def.name)
        if not step:
            with open_warehouse(self.build.out / WAREHOUSE) as warehouse:
                return warehouse.execute(f'from "{table}"').df()
        draft = self.build
        if not isinstance(draft, Draft) or draft.failure:
            return None  # the step's function will not be called
        with without_patient_data(draft, f"Reading {table}"):
            return draft.database.load(table, step.inputs[table])
