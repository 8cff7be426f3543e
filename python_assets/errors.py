"""Failures that a user can act on. Their messages give places and counts, never a patient's id or values."""

import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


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


class ExportError(SepsimartError):
    """The release is published, but an export that the study file asks for failed."""

    exit_status = 5


def without_data(error: BaseException, doing: str) -> SepsimartError:
    """An unexpected error, described by its type and place. Its text is left out, since it may quote patient data."""
    if isinstance(error, SepsimartError):
        return error
    if "No space left on device" in str(error) or "Disk quota exceeded" in str(error):
        return SepsimartError(
            f"{doing}: the disk is full. Free some space and run again; the last release is untouched."
        )
    if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl-C or SIGTERM
        return SepsimartError(f"{doing}: it was interrupted.")
    frames = traceback.extract_tb(error.__traceback__)
    places = "".join(
        f"\n  {'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} in {frame.name}" for frame in frames
    )
    detail = f"\n{error}" if os.environ.get("SEPSIMART_DEBUG") else ""
    return SepsimartError(
        f"{doing}: sepsimart failed with {type(error).__name__}. Please report this fault.{places}{detail}\n"
        "SEPSIMART_DEBUG=1 adds the error's own text, which may quote patient data."
    )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known names; empty where none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.55)
    return f" Did you mean {' or '.join(repr(by_folded[match]) for match in nearest)}?" if nearest else ""
