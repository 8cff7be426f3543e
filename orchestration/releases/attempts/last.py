"""Keeps the gates' results of the last attempt that was published or blocked, for `sepsimart docs`."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.warehouse.attempts import Attempt
from sepsimart.python_assets.warehouse.workspace import LAST_ATTEMPT

_RESULTS = "gates.json"


def keep_last_attempt(draft: Draft, attempt: Attempt, warn: Progress) -> None:
    """Add the results to the run's folder that holds dbt's manifest, and put that in the place of the last one."""
    staged, kept = draft.database.folder / LAST_ATTEMPT, draft.out / LAST_ATTEMPT
    attempt = replace(attempt, status="published" if draft.is_published else "blocked")
    try:
        (staged / _RESULTS).write_text(json.dumps({"attempt": asdict(attempt), "validations": draft.validations}))
        shutil.rmtree(kept, ignore_errors=True)
        staged.rename(kept)
    except OSError as error:
        warn(f"{kept}: this run's results could not be kept for `sepsimart docs` ({error.strerror}).")


def read_last_attempt(out: Path) -> tuple[Attempt, dict[str, Any]]:
    try:
        kept = json.loads((out / LAST_ATTEMPT / _RESULTS).read_bytes())
    except (OSError, ValueError):
        raise InputError(
            f"{out} holds no results of a published or blocked run. Check --out, or run: sepsimart run STUDY --force"
        ) from None
    return Attempt(**kept["attempt"]), kept["validations"]
