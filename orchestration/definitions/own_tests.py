"""The tests in the study's own dbt folder, as checks of the result gate."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.gate import Gate
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.expectations.rules import Between
from sepsimart.orchestration.definitions.dbt_runner import DbtProject, Node, Outcome, dbt_project
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.study.own_dbt import OWN_TEST
from sepsimart.python_assets.study.schema import Study


def run_own_tests(gate: Gate, draft: Draft) -> Gate:
    """The gate, with a check of how each of the user's tests ended."""
    project = dbt_project(draft.study)
    if not (gate is RESULT_GATE and project.own_tests):
        return gate
    outcomes = draft.spark.run_own_tests(project) if draft.spark else project.run_own_tests(draft.database.folder)
    return with_own_tests(gate, draft.study, outcomes)


def with_own_tests(gate: Gate, study: Study, outcomes: Sequence[Outcome] = ()) -> Gate:
    """The gate and, if it is the result gate, a check for each of the user's tests. Running them needs the outcomes."""
    project, ended = dbt_project(study), {outcome.unique_id: outcome for outcome in outcomes}
    checks = {check.name: check for check in gate.checks}
    for test in project.own_tests if gate is RESULT_GATE else ():
        name = re.sub(r"[^A-Za-z0-9_]", "_", _name(test))
        while name in checks:
            name += "_"
        checks[name] = _check(name, test, project, ended.get(test["unique_id"]))
    return replace(gate, checks=list(checks.values()))


def _name(test: Node) -> str:
    """dbt makes a generic test's name from its arguments, which can be ids. Names go out in notifications."""
    if not (generic := test.get("test_metadata")):
        return str(test["name"])
    kind = "_".join(filter(None, (generic["namespace"], generic["name"])))
    made_up = "_".join(filter(None, (kind, (test["attached_node"] or "").rpartition(".")[2], test["column_name"])))
    return made_up if test["name"].startswith(f"{kind}_") else str(test["name"])


def _check(name: str, test: Node, project: DbtProject, outcome: Outcome | None) -> Check:
    def measure(database: object) -> pd.DataFrame:
        assert outcome
        # With `warn_if` or `error_if`, a test can pass although some rows fail.
        at_most = np.nan if outcome.status == "pass" and outcome.n_failures else 0
        observed = outcome.n_failures or int(outcome.status != "pass")
        return pd.DataFrame(
            [{"subject": OWN_TEST + test["original_file_path"], "observed": observed, "at_most": at_most}]
        )

    def explain(database: object, failed: pd.DataFrame) -> str:
        rows = f" Failing rows: {failed['observed'].sum():,.0f}." if test["resource_type"] == "test" else ""
        return f"{project.file(test)}: the test {name} failed.{rows}"

    warns = test["config"].get("severity", "error").lower() == "warn" or (outcome and outcome.status == "warn")
    return Check(
        name,
        test.get("description") or "Rows that fail this dbt test",
        measure,
        explain,
        Between("number of failing rows"),
        blocks=lambda study: not warns,
        suite="own.dbt",
    )
