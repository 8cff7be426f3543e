"""The folder that the study's key `dbt` names: the user's own dbt models, tests, macros and seeds."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from sepsimart.python_assets.errors import InputError

PARTS = ("models", "tests", "macros", "seeds")
SETTINGS = "dbt_project.yml"
ALIASES = "written_by_python"
"""The folder of the generated models through which the user's `ref()` reaches a table that Python writes."""
OWN_TEST = "dbt: "
"""In `quality_checks`, the subject of a test of the user's is this, and then its file."""
_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".csv", ".md")


@dataclass(frozen=True)
class DbtFolder:
    path: Path
    digest: str
    """Of its files, as they were when the run first looked at them."""

    @classmethod
    def read(cls, path: Path) -> "DbtFolder":
        digest = hashlib.sha256()
        for file in dbt_files(path):
            try:
                digest.update(bytes(file.relative_to(path)) + hashlib.sha256(file.read_bytes()).digest())
            except OSError as error:
                raise InputError(f"{file}: this file cannot be read ({error.strerror}).") from None
        return cls(path.absolute(), digest.hexdigest())


def table_files(folder: Path) -> list[Path]:
    """The files of the user's models and seeds. Each is named as its table is."""
    in_parts = (file for file in dbt_files(folder) if file.relative_to(folder).parts[0] in ("models", "seeds"))
    return [file for file in in_parts if file.suffix in (".sql", ".py", ".csv")]


def installed_packages(folder: Path) -> list[Path]:
    """What the user's own `dbt deps` installed. A run uses the sepsimart that is running, not a copy found there."""
    return [
        file.parent for file in sorted(folder.glob(f"dbt_packages/*/{SETTINGS}")) if file.parent.name != "sepsimart"
    ]


def dbt_files(folder: Path) -> list[Path]:
    """The files that dbt reads. Editors keep their locks and backups under hidden names."""
    parts = [folder / part for part in PARTS]
    if not folder.is_dir():
        raise InputError(f"{folder}: the study's `dbt` names no folder. The path is relative to the study file.")
    if not any(map(Path.is_dir, parts)) and (stray := next(folder.glob("*.sql"), None)):
        raise InputError(f"{stray}: dbt does not look here. Move it into {folder / 'models'} or {folder / 'tests'}.")
    found = (
        file for part in (*parts, *installed_packages(folder)) for file in part.rglob("*") if file.suffix in _SUFFIXES
    )
    visible = (file for file in found if not any(part.startswith(".") for part in file.relative_to(folder).parts))
    return sorted([*visible, *folder.glob(SETTINGS)])
