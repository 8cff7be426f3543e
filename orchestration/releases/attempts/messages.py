"""What people are told. A message leaves the machine, so it holds names and times, and no count, value or path.

An error's own text is never used: it gives exact counts, row numbers and paths.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from sepsimart.python_assets.errors import FolderBusyError, InputError
from sepsimart.python_assets.warehouse.attempts import INTERRUPTED, Attempt

_DETAILS = "The dashboard and the table refresh_attempts give the cause."


@dataclass(frozen=True)
class Message:
    subject: str
    lines: list[str]
    tone: Literal["failure", "warning", "success"]


def trouble(attempt: Attempt, failure: BaseException | None, failed_checks: Mapping[str, str]) -> Message:
    if attempt.status == "export_failed":
        lines = [f"Release {attempt.release_id} is published, but an export failed. The next run tries again."]
        return Message("export failed", [*lines, _DETAILS], "failure")
    if attempt.status == "blocked":
        checks = (f"- {name}: {description}" for name, description in sorted(failed_checks.items()))
        lines = [f"{_refresh(attempt)} was blocked by these checks:", *checks]
    elif isinstance(failure, FolderBusyError):
        lines = [f"{_refresh(attempt)} failed: another run holds the study's folder."]
    elif isinstance(failure, InputError):
        lines = [f"{_refresh(attempt)} failed: the study file, an input or the study's folder cannot be used."]
    else:
        lines = [f"{_refresh(attempt)} failed: the disk is full, or sepsimart has a fault."]
    last = f" The last release is {attempt.release_id}." if attempt.release_id else ""
    return Message(f"refresh {attempt.status}", [*lines, f"It published nothing.{last}", _DETAILS], "failure")


def interrupted(attempt: Attempt) -> Message:
    lines = [f"{_refresh(attempt)} did not finish. {INTERRUPTED}", "Another has just started."]
    return Message("refresh interrupted", lines, "failure")


def recovered(attempt: Attempt) -> Message:
    lines = [f"{_refresh(attempt)} succeeded, after one that did not.", f"Release {attempt.release_id} is published."]
    return Message("refresh recovered", lines, "success")


def new_drift(attempt: Attempt, variables: Iterable[str]) -> Message:
    lines = [f"In release {attempt.release_id} these have newly drifted:", *(f"- {name}" for name in variables)]
    return Message("new drift", [*lines, "The dashboard and the table drift give the figures."], "warning")


def _refresh(attempt: Attempt) -> str:
    return f"The refresh of {attempt.started_at[:16].replace('T', ' ')} UTC"
