"""Runs one check of a gate."""

from dataclasses import replace


def run_check(gate, name, build):
    """The verdict of the gate with this check alone."""
    [check] = [check for check in gate.checks if check.name == name]
    return replace(gate, checks=[check]).run(build)
