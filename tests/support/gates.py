"""Runs one check of a gate."""

from dataclasses import replace


def judge_one(gate, name, build):
    """The gate's verdict with this check alone."""
    [check] = [check for check in gate.checks if check.name == name]
    return replace(gate, checks=[check]).judge(build)
