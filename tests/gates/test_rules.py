"""How a check's frame becomes expectations, and their results rows of `quality_checks`."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from sepsimart.expectations.check import Check
from sepsimart.expectations.gate import Gate
from sepsimart.expectations.rules import Between, Equal, Expect, expectation

DATABASE = SimpleNamespace(study=SimpleNamespace(records=None, file=SimpleNamespace(name="study.yml")))


def run(rule, **columns):
    return Gate("input", [Check("it", "It", lambda database: pd.DataFrame(columns), expect=rule)]).run(DATABASE)


@pytest.mark.parametrize(
    "limits", [{"at_least": 1, "at_most": 3}, {"at_least": [1, 1, 1, 0, 0], "at_most": [3, 3, 4, 3, 3]}]
)
def test_limits_are_inclusive_and_what_was_not_measured_fails(limits):
    verdict = run(Between(), observed=[0, 1, 3, 4, None], **limits)
    assert verdict.rows["passed"].tolist() == [False, True, True, False, False]


def test_an_absent_limit_is_null():
    rows = run(Between(), observed=[9, 9], at_most=[None, 1]).rows
    assert rows["passed"].tolist() == [True, False]
    assert rows[["at_least", "at_most"]].isna().to_numpy().tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize("at_most", [499.5, 499.5 + np.arange(1000) / 1e4])
def test_every_failing_subject_is_found_however_many(at_most):
    verdict = run(Between(), observed=np.arange(1000), at_most=at_most)
    assert verdict.rows["passed"].tolist() == [True] * 500 + [False] * 500
    assert len(verdict.validations["input.it"]["results"]) == 2


def test_counts_that_are_both_null_are_not_equal():
    rows = run(Equal("read", "used"), read=[5, 5, None], used=[5, 7, None]).rows
    assert rows["passed"].tolist() == [True, False, False]
    assert rows["observed"][:2].tolist() == [0, 2]


def test_an_error_inside_great_expectations_is_no_failed_check():
    with pytest.raises(RuntimeError, match="could not run"):
        run(Expect(expectation("expect_column_values_to_be_unique", "", column="absent")), stay=[1])


def test_a_program_without_a_file_is_not_ended_by_pyspark():
    program = """
import __main__
from sepsimart.expectations.checkpoint import checkpoints
with checkpoints():
    pass
print("went on", hasattr(__main__, "__file__"))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "went on False\n"
