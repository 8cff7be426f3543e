"""Failures that a user can act on. Their messages give places and counts, never a patient's id or values."""

from collections.abc import Iterable
from difflib import get_close_matches


class SepsimartError(Exception):
    """A failure whose message is safe to show and to log."""

    exit_status = 1


class InputError(SepsimartError):
    """The study file or an input cannot be read."""

    exit_status = 2


class GateError(SepsimartError):
    """A gate blocked the release."""

    exit_status = 3


class FolderBusyError(SepsimartError):
    """Another run holds the study's folder."""

    exit_status = 4


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known names; empty where none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.55)
    return f" Did you mean {' or '.join(repr(by_folded[match]) for match in nearest)}?" if nearest else ""
