"""Runs a suite on a frame through a Great Expectations checkpoint, and keeps nothing of the frame's values."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import pandas as pd

from sepsimart.python_assets.environment import environment

Json = dict[str, Any]

_COUNTS = ("element_count", "missing_count", "unexpected_count", "unexpected_percent", "unexpected_percent_total")
# The observed value of any other type can be a patient's: a minimum always is, and so is the mean of one row.
COUNTING_TYPES = (
    "expect_table_row_count_to_be_between",
    "expect_table_row_count_to_equal",
    "expect_table_column_count_to_be_between",
    "expect_table_column_count_to_equal",
    "expect_column_unique_value_count_to_be_between",
    "expect_column_proportion_of_unique_values_to_be_between",
    "expect_column_proportion_of_non_null_values_to_be_between",
)
# A suite can name patients, as in a list of those who withdrew. Each placeholder has the type that its argument needs.
_NOT_SHOWN = {
    "value_set": ["not shown"],
    "value_pairs_set": [["not shown", "not shown"]],
    "regex": "not shown",
    "regex_list": ["not shown"],
    "row_condition": None,
    "condition_parser": None,
}


@dataclass(frozen=True)
class Result:
    """How one expectation ended."""

    expectation: Json
    success: bool
    counts: Json = field(default_factory=dict)
    """The part of Great Expectations' result that holds no value."""
    failed_rows: Sequence[int] = ()
    error: str | None = None
    """Why it could not run. This text may quote patient data."""

    def to_json(self) -> Json:
        """In the form in which Great Expectations stores a result, without the values that the expectation lists."""
        kwargs = {key: _NOT_SHOWN.get(key, value) for key, value in self.expectation["kwargs"].items()}
        config = self.expectation | {"kwargs": {key: value for key, value in kwargs.items() if value is not None}}
        return {"expectation_config": config, "success": self.success, "result": self.counts}


Validate = Callable[[str, Sequence[Json], pd.DataFrame, str], list[Result]]
"""Takes a suite's name, its expectations as JSON, the frame and a result format. Gives a result per expectation."""


@contextmanager
def great_expectations_ready() -> Iterator[None]:
    """Imports it with its telemetry off, and silences its log and warnings, which quote the values that they meet."""
    with ExitStack() as restoring:
        restoring.enter_context(environment({"GX_ANALYTICS_ENABLED": "false"}))
        restoring.enter_context(warnings.catch_warnings(action="ignore"))
        logger, discard = logging.getLogger("great_expectations"), logging.NullHandler()
        restoring.callback(setattr, logger, "propagate", logger.propagate)
        restoring.callback(logger.removeHandler, discard)
        logger.propagate = False
        logger.addHandler(discard)
        # It imports pyspark if that is installed, and pyspark exits when the program has no file, as under `python -c`.
        main = vars(sys.modules["__main__"])
        if "__file__" not in main:
            main["__file__"] = None
            restoring.callback(main.pop, "__file__")
        import_module("great_expectations")
        yield


@contextmanager
def checkpoints() -> Iterator[Validate]:
    """A checkpoint hands one frame to all of its suites, so each suite gets a checkpoint of its own."""
    with great_expectations_ready():
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas("sepsimart").add_dataframe_asset("frame")
        batch = asset.add_batch_definition_whole_dataframe("all")

        def validate(name: str, expectations: Sequence[Json], frame: pd.DataFrame, result_format: str) -> list[Result]:
            # The results come back in another order.
            numbered = [each | {"meta": {"number": number}} for number, each in enumerate(expectations)]
            suite = context.suites.add(gx.ExpectationSuite(name, numbered))
            definition = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))
            detail = gx.ResultFormat(result_format)
            checkpoint = gx.Checkpoint(name=name, validation_definitions=[definition], result_format=detail)
            try:
                [validation] = context.checkpoints.add(checkpoint).run({"dataframe": frame}).run_results.values()
            except Exception as error:
                return [Result(each, success=False, error=repr(error)) for each in expectations]
            found = {result["expectation_config"].meta["number"]: result for result in validation.results}
            return [_without_values(each, found[number]) for number, each in enumerate(expectations)]

        yield validate


def _without_values(expectation: Json, found: Any) -> Result:
    # An error comes back as an ordinary failure, with `exception_info` either its own or by metric.
    if found.exception_info.get("raised_exception") is not False:
        return Result(expectation, success=False, error=str(found.exception_info))
    kept = (*_COUNTS, "observed_value") if expectation["type"] in COUNTING_TYPES else _COUNTS
    counts = {key: found.result[key] for key in kept if found.result.get(key) is not None}
    return Result(expectation, bool(found.success), counts, found.result.get("unexpected_index_list") or ())
