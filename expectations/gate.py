"""Runs a gate's checks through Great Expectations, and says what failed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.checkpoint import Json, checkpoints
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.study.record_rules import in_its_keys
from sepsimart.python_assets.study.schema import Study

_DEFAULTS: Json = {"subject": None, "at_least": np.nan, "at_most": np.nan, "limit_changed": False}
_COLUMNS = ["gate", "name", "description", "blocking", "passed", "observed", *_DEFAULTS]


@dataclass(frozen=True)
class Verdict:
    rows: pd.DataFrame
    """The gate's rows of `quality_checks`."""
    problems: dict[str, str]
    """By failed check, what to tell the user."""
    error: SepsimartError | None
    """Set where a blocking check failed."""
    validations: dict[str, Json]
    """By suite, its `rows` and its `results`, from which Data Docs are rendered."""


@dataclass(frozen=True)
class Gate:
    name: str
    checks: Sequence[Check]
    own_checks: Callable[[Study], Iterable[Check]] = lambda study: ()
    """Those that the study file adds."""

    def checks_for(self, study: Study) -> list[Check]:
        return [check for check in (*self.checks, *self.own_checks(study)) if check.applies(study)]

    def run(self, database: WorkingDatabase) -> Verdict:
        study = database.study
        all_rows = []
        problems, blockers = {}, []
        validations: dict[str, Json] = {}
        with checkpoints() as validate:
            for check in self.checks_for(study):
                rule, blocks, name = check.expect, check.blocks(study), f"{self.name}.{check.name}"
                measured = database.query(check.measure) if isinstance(check.measure, str) else check.measure(database)
                if (frame := rule.frame(measured)) is None:
                    continue
                expectations = [{"severity": "critical" if blocks else "warning"} | e for e in rule.expectations(frame)]
                results = validate(name, expectations, frame, rule.result_format)
                if cause := next(filter(None, (result.error for result in results)), None):
                    raise rule.cannot_run(cause)
                rows = rule.rows(frame, results)
                rows = rows.assign(**{key: value for key, value in _DEFAULTS.items() if key not in rows})
                rows = rows.assign(gate=self.name, name=check.name, description=check.description, blocking=blocks)
                records = rows[_COLUMNS].to_dict("records")
                validation = validations.setdefault(check.suite or name, {"rows": [], "results": []})
                validation["rows"] += records
                validation["results"] += rule.shown(results)
                advice = None
                if not rows["passed"].all():
                    problems[check.name] = in_its_keys(study, _explain(check, database, rows[~rows["passed"]]))
                    blockers += [check] * blocks
                    place = database.query(check.place).iloc[:, 0] if check.place else ()
                    advice = " ".join([problems[check.name], *place])
                all_rows += [row | {"advice": None if row["passed"] else advice} for row in records]
        error = None
        if blockers:
            reasons = "".join(f"\n- {line}" for check in blockers for line in problems[check.name].splitlines())
            error = blockers[0].error(f"The {self.name} gate blocked the release of {study.file.name}:{reasons}")
        numbers = dict.fromkeys(("observed", "at_least", "at_most"), float)
        return Verdict(
            pd.DataFrame(all_rows, columns=[*_COLUMNS, "advice"]).astype(numbers), problems, error, validations
        )


def _explain(check: Check, database: WorkingDatabase, failed: pd.DataFrame) -> str:
    if check.explain:
        return check.explain(database, failed)
    found = ", ".join(f"{row['subject'] or 'observed'}: {row['observed']:g}" for row in failed.to_dict("records"))
    return f"{check.name} failed. {check.description} ({found}). This is a fault in sepsimart; please report it."
