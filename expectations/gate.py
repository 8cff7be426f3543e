"""Runs a gate's checks through Great Expectations."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from unittest.mock import patch

import numpy as np
import pandas as pd

from sepsimart.expectations.check import Check, Evidence
from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.environment import environment
from sepsimart.python_assets.errors import SepsimartError


@dataclass(frozen=True)
class Verdict:
    rows: pd.DataFrame
    """The gate's rows of `quality_checks`."""
    problems: dict[str, str]
    """By failed check, what to tell the user."""
    error: SepsimartError | None
    """Set where a blocking check failed."""


@dataclass(frozen=True)
class Gate:
    name: str
    checks: Sequence[Check]

    def judge(self, evidence: Evidence) -> Verdict:
        checks = [check for check in self.checks if check.applies(evidence.study)]
        rows = pd.DataFrame(
            {"gate": self.name, "name": check.name, "description": check.description}
            | {"blocking": check.blocks(evidence.study), "subject": None, "limit_changed": False}
            | {"at_least": np.nan, "at_most": np.nan}
            | row
            for check in checks
            for row in check.measure(evidence).to_dict("records")
        ).astype({"observed": float, "at_least": float, "at_most": float})
        rows["passed"] = _within_limits(rows, self.name)
        failed = dict(list(rows[~rows["passed"]].groupby("name")))
        problems = {
            check.name: _explain(check, evidence, failed[check.name]) for check in checks if check.name in failed
        }
        blockers = [check for check in checks if check.name in failed and check.blocks(evidence.study)]
        if not blockers:
            return Verdict(rows, problems, None)
        reasons = "".join(f"\n- {line}" for check in blockers for line in problems[check.name].splitlines())
        message = f"The {self.name} gate blocked the release of {evidence.study.file.name}:{reasons}"
        return Verdict(rows, problems, blockers[0].error(message))


def _explain(check: Check, evidence: Evidence, failed: pd.DataFrame) -> str:
    if check.explain:
        return check.explain(evidence, failed)
    found = ", ".join(f"{row['subject'] or 'observed'}: {row['observed']:g}" for row in failed.to_dict("records"))
    return f"{check.name} failed. {check.description} ({found}). This is a fault in sepsimart; please report it."


def _import_great_expectations() -> None:
    logging.getLogger("great_expectations").setLevel(logging.WARNING)
    # It imports pyspark if that is installed, which takes a program without a file, as under `python -c`, for one of
    # its own doctests, and exits.
    main = sys.modules["__main__"]
    with patch.object(main, "__file__", getattr(main, "__file__", None), create=True):
        import_module("great_expectations")


@environment({"GX_ANALYTICS_ENABLED": "false"})
def _within_limits(rows: pd.DataFrame, gate: str) -> Flags:
    _import_great_expectations()
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.expectations.core.expect_column_pair_values_a_to_be_greater_than_b import (
        ExpectColumnPairValuesAToBeGreaterThanB,
    )
    from great_expectations.expectations.core.expect_column_values_to_not_be_null import ExpectColumnValuesToNotBeNull

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    suite = gx.ExpectationSuite(
        name=f"{gate}_gate",
        expectations=[
            # A range check passes a NULL, so what could not be measured must fail on its own.
            ExpectColumnValuesToNotBeNull(column="observed"),
            ExpectColumnPairValuesAToBeGreaterThanB(column_A="observed", column_B="at_least", or_equal=True),
            ExpectColumnPairValuesAToBeGreaterThanB(column_A="at_most", column_B="observed", or_equal=True),
        ],
    )
    limits = rows[["observed", "at_least", "at_most"]].fillna({"at_least": -np.inf, "at_most": np.inf})
    asset = context.data_sources.add_pandas("checks").add_dataframe_asset(gate)
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": limits})
    passed = np.ones(len(rows), dtype=bool)
    for result in batch.validate(suite, result_format="COMPLETE").results:
        unexpected = result.result.get("unexpected_index_list")
        if not result.success and not unexpected:
            # Great Expectations reports its own errors as ordinary failures.
            raise RuntimeError(f"Great Expectations could not run: {result.exception_info}")
        passed[unexpected or []] = False
    return passed
