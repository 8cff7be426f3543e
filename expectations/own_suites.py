"""The suites that a study lists under `expectations`. Each expectation becomes a check of the result gate."""

import json
import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from sepsimart.expectations.check import Check
from sepsimart.expectations.checkpoint import COUNTING_TYPES, Json, Result, great_expectations_ready
from sepsimart.expectations.rules import Expect, expectation
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.loading import explain
from sepsimart.python_assets.study.own_dbt import table_files
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables, published_tables

_WRITTEN_AFTER_THE_GATES = ("release", "quality_checks")
_ABOUT_COLUMN_NAMES = ("expect_table_column", "expect_column_to_exist")
_ABOUT_MISSING_VALUES = ("_be_null", "_non_null_values_to_be_between")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LIMITS = ("min_value", "strict_min", "max_value", "strict_max", "value", "threshold", "or_equal", "mostly", "type_")


class _SavedSuite(BaseModel):
    expectations: list[Json] = Field(min_length=1)
    suite_parameters: Json | None = None


@dataclass(frozen=True)
class _OwnExpectation(Expect):
    table: str
    place: str
    """The file and the expectation's number in it, for messages."""
    may_be_empty: bool

    @property
    def columns(self) -> list[str]:
        kwargs = {} if self.expectation["type"].startswith("expect_table") else self.expectation["kwargs"]
        return [*kwargs.get("column_list", ()), *(kwargs[k] for k in ("column", "column_A", "column_B") if k in kwargs)]

    @property
    def subject(self) -> str:
        return ", ".join(f"{self.table}.{column}" for column in self.columns) or self.table

    def require_columns(self, known: Collection[str]) -> None:
        unknown = [column for column in self.columns if column not in known]
        if unknown and not self.expectation["type"].startswith(_ABOUT_COLUMN_NAMES):
            suggestion = did_you_mean(unknown[0], known)
            raise InputError(f"{self.place}: {self.table} has no column {unknown[0]!r}.{suggestion}")

    def load(self, database: WorkingDatabase) -> pd.DataFrame:
        """The columns that the expectation names, also in its condition, and no others."""
        name = quoted(self.table, '"')
        try:
            header = database.query(f"from {name} limit 0")
        except duckdb.CatalogException:
            raise InputError(f"{self.place}: {self.table} is not built. Is that model ephemeral or disabled?") from None
        if self.expectation["type"].startswith(_ABOUT_COLUMN_NAMES):
            return header
        self.require_columns(header.columns)
        condition = json.dumps(self.expectation["kwargs"].get("row_condition", ""), ensure_ascii=False)
        needed = ", ".join(
            quoted(column, '"')
            for column in header.columns
            if column in self.columns or re.search(rf"(?<!\w){re.escape(column)}(?!\w)", condition)
        )
        return database.query(f"select {needed or 'true'} from {name}")

    def expectations(self, frame: pd.DataFrame) -> list[Json]:
        """Most expectations pass where there is nothing to look at, so a second one asks that there is something."""
        kind, kwargs = self.expectation["type"], self.expectation["kwargs"]
        first = self.expectation
        if kwargs.get("column") in frame.select_dtypes("datetime"):
            # pandas has no type for dates alone, and will not compare its times with a date.
            dates = (key for key in ("min_value", "max_value") if _DATE.fullmatch(str(kwargs.get(key))))
            first = first | {"kwargs": kwargs | {key: f"{kwargs[key]}T00:00:00" for key in dates}}
        if self.may_be_empty or kind.startswith(("expect_table", *_ABOUT_COLUMN_NAMES)):
            return [first]
        words = f"There is something to check in {self.subject}"
        condition = {key: kwargs[key] for key in ("row_condition", "condition_parser") if key in kwargs}
        if kind.endswith(_ABOUT_MISSING_VALUES) or "column" not in kwargs:
            second = expectation("expect_table_row_count_to_be_between", words, min_value=1, **condition)
        else:
            kind, above_zero = "expect_column_proportion_of_non_null_values_to_be_between", {"strict_min": True}
            second = expectation(kind, words, column=kwargs["column"], min_value=0, **above_zero, **condition)
        return [first, second]

    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        counts = results[0].counts
        # This catches a pair of columns that both have rows and no value.
        is_all_missing = counts.get("missing_count") == counts.get("element_count", -1) and len(results) > 1
        if is_all_missing or not all(result.success for result in results[1:]):
            return pd.DataFrame([{"subject": self.subject, "passed": False, "observed": None, "is_empty": True}])
        return super().rows(frame, results).assign(subject=self.subject, is_empty=False)

    def shown(self, results: Sequence[Result]) -> list[Json]:
        return super().shown([results[0], *(result for result in results[1:] if not result.success)])

    def cannot_run(self, error: str) -> Exception:
        detail = f"\n{error}" if os.environ.get("SEPSIMART_DEBUG") else ""
        return InputError(
            f"{self.place}: {self.expectation['type']} cannot run on {self.subject}. Check that it works on a pandas "
            f"frame, and that its arguments and its condition suit the table's columns and their types.{detail}\n"
            "SEPSIMART_DEBUG=1 adds Great Expectations' own text, which may quote patient data."
        )

    def explain(self, database: WorkingDatabase, failed: pd.DataFrame) -> str:
        row = failed.iloc[0]
        if row["is_empty"]:
            return (
                f"{self.place}: there is nothing to check in {self.subject}. Check the table and the condition; "
                'if that is as it should be, give the expectation "meta": {"may_be_empty": true}.'
            )
        label = "Observed" if self.expectation["type"] in COUNTING_TYPES else "Rows that fail"
        found = "" if pd.isna(row["observed"]) else f" {label}: {row['observed']:,.10g}."
        return f"{self.place} failed on {self.subject}: {self.expectation['description']}.{found}"


def own_checks(study: Study) -> Iterator[Check]:
    """Raises an InputError for a suite that cannot be used, so that a run stops before it has fitted anything."""
    tables = [table.name for table in published_tables() if table.name not in _WRITTEN_AFTER_THE_GATES]
    tables += [file.stem for file in table_files(study.dbt_folder.path)] if study.dbt_folder else []
    names: Counter[str] = Counter()
    for table, file in study.expectations.items():
        if table not in tables:
            raise InputError(
                f"{study.file}: `expectations` gives {file} for {table!r}, which is no published table that a suite "
                f"can check.{did_you_mean(table, tables)}"
            )
        try:
            suite = _SavedSuite.model_validate_json(study.suites[table].removeprefix(BOM_UTF8))
        except ValidationError as error:
            raise InputError(f"{file}: this is no expectation suite in JSON:\n{explain(error)}") from None
        for number, saved in enumerate(suite.expectations, start=1):
            yield _check(study, table, f"{file}, expectation {number}", saved, suite.suite_parameters or {}, names)


def _possible_columns(study: Study, table: str, named: list[str]) -> list[str]:
    """What can be said of a table's columns before it is built. Of a user's dbt model, nothing."""
    if not (declared := declared_tables().get(table)):
        return named
    # dbt names a covariate's column after its letters and digits, and may add to them.
    covariates = [_letters(name)[:20] for name in study.covariates if declared.meta.get("added_columns")]
    return [*declared.column_names, *(name for name in named if any(each in _letters(name) for each in covariates))]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _check(study: Study, table: str, place: str, saved: Json, parameters: Json, names: Counter[str]) -> Check:
    config = _validated(saved, parameters, place)
    kind, kwargs = config["type"], config["kwargs"]
    words = (config.get("description") or kind.replace("_", " ").capitalize()).rstrip(".")
    limits = [f"{key.rstrip('_')} {kwargs[key]}" for key in _LIMITS if key in kwargs]
    limits += ["on the rows that meet its condition"] * ("row_condition" in kwargs)
    described = expectation(kind, f"{words} ({', '.join(limits)})" if limits else words, **kwargs)
    rule = _OwnExpectation(described, table, place, config["meta"].get("may_be_empty") is True)
    rule.require_columns(_possible_columns(study, table, rule.columns))
    name = re.sub(r"\W", "_", "__".join([table, *rule.columns, kind]), flags=re.ASCII)
    names[name] += 1
    return Check(
        name if names[name] == 1 else f"{name}_{names[name]}",
        # Without the limits, since this text is shareable, and a limit that was met can give a count away.
        words,
        rule.load,
        rule.explain,
        rule,
        blocks=lambda study: bool(config["severity"] == "critical"),
        suite=f"own.{table}",
    )


def _validated(saved: Json, parameters: Json, place: str) -> Json:
    """The expectation as Great Expectations understands it. Its own loading of a suite drops a faulty one unseen."""

    def filled(value: Any) -> Any:
        return parameters[value["$PARAMETER"]] if isinstance(value, dict) and "$PARAMETER" in value else value

    with great_expectations_ready():
        from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
        from great_expectations.expectations.registry import list_registered_expectation_implementations

        kind, known = str(saved.get("type")), list_registered_expectation_implementations()
        if kind not in known:
            raise InputError(f"{place}: Great Expectations has no `type` {kind!r}.{did_you_mean(kind, known)}")
        try:
            kwargs = {key: filled(value) for key, value in saved.get("kwargs", {}).items()}
            return ExpectationConfiguration(**saved | {"kwargs": kwargs}).to_domain_obj().configuration.to_json_dict()
        except KeyError as error:
            raise InputError(f"{place}: {error} has no value. Is it missing from `suite_parameters`?") from None
        except Exception as error:
            raise InputError(f"{place}: {kind} is not valid as written: {' '.join(str(error).split())}") from None
