"""Writes small studies, and runs them wholly or only as far as the input gate."""

import shutil
import textwrap
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import yaml

from sepsimart.orchestration.definitions.graph import LANDING, LAST_RELEASE, RECOGNITION, dbt_stages
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.analyses.analysis import Step, all_analyses
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.tables import declared_tables
from sepsimart.python_assets.warehouse.workspace import WORK_DATABASE

OUTCOME = {"column": "died", "positive": ["1"], "negative": ["0"]}
PLAIN_MARKERS = {
    "lactate": {"column": "lactate", "unit": "mmol/L"},
    "gcs": {"column": "gcs"},
    "sodium": {"column": "sodium"},
}


def plain_stays(n_stays=80, seed=0):
    """A synthetic cohort for PLAIN_MARKERS and OUTCOME."""
    rng = np.random.default_rng(seed)
    died = (np.arange(n_stays) % 3 == 0).astype(int)
    return pd.DataFrame(
        {
            "id": [f"stay{number:05d}" for number in range(n_stays)],
            "died": died,
            "lactate": np.round(np.exp(rng.normal(0.7 + 0.5 * died, 0.5)), 1),
            "gcs": 15 - rng.binomial(12, 0.05 + 0.1 * died),
            "sodium": np.round(rng.normal(139, 5 + 3 * died)).astype(int),
        }
    )


def write_study(folder, stays_table, measurements_table=None, **keys):
    """Write the tables, each a frame or CSV text, and a study file. `keys` change the plain study."""
    folder.mkdir(parents=True, exist_ok=True)
    study = {"name": "test", "outcome": OUTCOME, "markers": PLAIN_MARKERS} | keys
    for name, table in (("stays", stays_table), ("measurements", measurements_table)):
        if table is not None:
            text = table.to_csv(index=False) if isinstance(table, pd.DataFrame) else textwrap.dedent(table).lstrip("\n")
            (folder / f"{name}.csv").write_text(text, encoding="utf-8")
            study[name] = {"path": f"{name}.csv", "id": "id"} | keys.get(name, {})
    (folder / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
    return folder / "study.yml"


@contextmanager
def staged(study_file, out=None):
    """The working database as the input gate sees it: landed, and taken through dbt's first stage."""
    from sepsimart.orchestration.definitions.dbt_runner import dbt_project

    early = {*LANDING.writes, *LAST_RELEASE.writes, *RECOGNITION.writes}
    analyses = Step(lambda cohort: {}, "", [name for name in declared_tables() if name not in early])
    with open_draft(load_study(study_file), out or Path(study_file).parent / "out") as draft:
        for step in (LANDING, LAST_RELEASE):
            draft.database.run(step, draft=draft)
        project = dbt_project(draft.study)
        if project in _statements:
            _repeat(_statements[project], draft.database.connection)
        else:
            outcomes = project.build(dbt_stages(project.parents, [analyses])[0], draft.database.folder)
            if not project.folder:
                _statements[project] = list(_statements_of(outcomes, project, draft.database))
        yield draft.database


_statements = {}
"""Our SQL is the same for every study, and dbt takes five times as long as its SQL. So dbt builds each project once."""


def _statements_of(outcomes, project, database):
    """In dbt's order: each node, and the rows of a seed or the SQL that dbt compiled for a model or a test."""
    for node in (project.manifest["nodes"][outcome.unique_id] for outcome in outcomes):
        if node["resource_type"] == "seed":
            yield node, database.connection.table(node["name"]).to_arrow_table()
        else:
            folder = database.folder / "dbt" / "compiled" / "sepsimart" / node["original_file_path"]
            yield node, (folder / node["path"] if folder.is_dir() else folder).read_text("utf-8")


def _repeat(statements, connection):
    for node, content in statements:
        if node["resource_type"] == "seed":
            connection.from_arrow(content).create(node["name"])
        elif node["resource_type"] == "model":
            kind = "view" if node["config"]["materialized"] == "view" else "table"
            connection.execute(f"create {kind} {node['name']} as {content}")
        elif node["config"]["severity"].lower() == "error":
            assert connection.execute(content).fetchall() == [], node["name"]


def step_of(study, function):
    [step] = [step for analysis in all_analyses() for step in analysis.steps(study) if step.function is function]
    return step


def run_and_keep_work(study_file, out):
    """Run the whole job, and keep its working database beside `out`, for tests that tamper with it."""
    from sepsimart.orchestration.definitions.job import execute

    with open_draft(load_study(study_file), out) as draft:
        result = execute(draft)
        if draft.failure:
            raise draft.failure
        draft.database.connection.execute("checkpoint")
        shutil.copy(draft.database.folder / WORK_DATABASE, out.parent / WORK_DATABASE)
    return result


@contextmanager
def reopened(study_file, out, scratch):
    """A private copy of the working database that `run_and_keep_work` left."""
    with duckdb.connect(shutil.copy(out.parent / WORK_DATABASE, scratch)) as connection:
        yield WorkingDatabase(load_study(study_file), connection, scratch)
