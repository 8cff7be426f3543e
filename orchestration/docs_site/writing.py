"""Writes the site into a folder that is new, empty, or an earlier site."""

import shutil
from pathlib import Path

from sepsimart.orchestration.definitions.dbt_docs import write_dbt_docs
from sepsimart.orchestration.docs_site.pages import write_pages
from sepsimart.orchestration.exports.staging import PREFIX, staging
from sepsimart.orchestration.releases.attempts.last import read_last_attempt
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.warehouse.attempts import Attempt, read_attempts
from sepsimart.python_assets.warehouse.workspace import LAST_ATTEMPT

MARK = ".sepsimart-docs"


def write_site(out: Path, folder: Path) -> Attempt:
    """Returns the attempt that the site describes. Other files that were put beside an earlier site are kept."""
    attempt, validations = read_last_attempt(out)
    not_news = ("running", "unchanged") if attempt.status == "published" else ("running",)
    ended = [each for each in read_attempts(out) if each.status not in not_news]
    later = ended[-1] if ended and ended[-1].attempt_id != attempt.attempt_id else None
    with staging(folder) as scratch:
        if not (folder / MARK).exists() and any(not entry.name.startswith(PREFIX) for entry in folder.iterdir()):
            raise InputError(f"{folder}: this folder holds other files, and no earlier site. Use a new or empty one.")
        write_dbt_docs(out / LAST_ATTEMPT, scratch / "dbt.html")
        write_pages(scratch, attempt, later, validations)
        (folder / MARK).write_text("`sepsimart docs` wrote this site, and may replace it.\n")
        for entry in list(scratch.iterdir()):
            shutil.rmtree(folder / entry.name, ignore_errors=True)
            entry.replace(folder / entry.name)
    return attempt
