"""Publishes a kept release again."""

import shutil
from pathlib import Path

from sepsimart.orchestration.releases.kept import Release, kept_files, published_release, swap_in, undamaged_release
from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE, hold_folder


def roll_back(out: Path, release_id: str | None) -> Release:
    """Publish the named release, or else the one before. If the warehouse is damaged or lost, restore its own copy."""
    if not (out / WAREHOUSE).exists() and not kept_files(out):
        raise InputError(f"{out}: there is no release here. Give the study's folder with --out.")
    with hold_folder(out) as scratch:
        last = published_release(out)
        if last is None:
            raise InputError(f"{out}: every release here is damaged. `sepsimart run` builds a new one.")
        kept = {file.stem: file for file in kept_files(out, last.history)}
        if last.file != out / WAREHOUSE:
            release_id = release_id or last.release_id
        elif release_id == last.release_id:
            return last
        release_id = release_id or _release_before(last, list(kept))
        if release_id is None:
            raise InputError(f"{out}: no earlier release is kept. `sepsimart releases` lists them.")
        if release_id not in kept:
            raise InputError(f"{out}: no release {release_id!r} is kept.{did_you_mean(release_id, kept)}")
        return publish_again(kept[release_id], out, scratch, last)


def publish_again(kept: Path, out: Path, scratch: Path, outgoing: Release) -> Release:
    """Copy a kept release, check that the copy is whole, and swap it in."""
    release = undamaged_release(shutil.copyfile(kept, scratch / WAREHOUSE))
    if release is None:
        raise InputError(
            f"{kept}: this release is damaged, so nothing was changed. "
            "`sepsimart releases` shows which are whole, and `sepsimart rollback ID` publishes one."
        )
    swap_in(release.file, release.release_id, out, outgoing)
    return release


def _release_before(published: Release, newest_first: list[str]) -> str | None:
    """The id of the kept release that the published one replaced. One that was rolled back is only a last resort."""
    replaced = [name for name in reversed(published.history[:-1]) if name in newest_first]
    return next(iter(replaced or [name for name in newest_first if name < published.release_id]), None)
