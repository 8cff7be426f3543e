"""Finds the files that a `path` stands for."""

import glob
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.limits import MAX_FILES
from sepsimart.python_assets.study.sources import Source

_PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """What messages call it. A pattern's files go by number, since their names may be patients' ids."""
    key: str
    """The table that it holds: stays, measurements or dictionary."""
    named_cells: Mapping[str, str] = field(default_factory=dict)
    """The columns that `{placeholders}` take from the file's name."""


def find_files(source: Source, base: Path, key: str) -> list[InputFile]:
    """The one file or server, or a pattern's files in the order of their names."""
    path = source.path
    if source.is_on_server:
        return [InputFile(Path(), path, key)]
    written = Path(path.replace("\\", "/"))
    if path.startswith("~/"):
        written = written.expanduser()
    if (base / written).is_file():
        return [InputFile(base / written, path, key)]
    if (base / written).is_dir():
        raise InputError(f"{key}.path: {path} is a folder. Name a file, or a pattern such as {written / '*.csv'}.")
    pattern = _PLACEHOLDER.sub("*", str(written))
    matches = glob.iglob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (Path.glob refuses absolute ones)
    found = sorted(set(islice(matches, MAX_FILES + 1)))
    if len(found) > MAX_FILES:
        raise InputError(f"{key}.path: {path} matches more than the limit of {MAX_FILES:,} files. Join them.")
    # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
    found = [name for name in found if (base / name).is_file() and not Path(name).name.startswith("~$")]
    if not found:
        raise InputError(f"{key}.path: there is no file {path} in {base}. Paths are relative to the study file.")
    return [
        InputFile(base / name, f"{path} (file {number} in name order)", key, _named_cells(str(written), name, key))
        for number, name in enumerate(found, 1)
    ]


def _named_cells(pattern: str, name: str, key: str) -> dict[str, str]:
    columns = _PLACEHOLDER.findall(pattern)
    if not columns:
        return {}
    wildcards = {r"\*\*/": "(?:.*/)?", r"\*": "[^/]*?", r"\?": "[^/]"}
    literals = [re.escape(part) for part in _PLACEHOLDER.split(pattern)[::2]]
    expression = re.sub(r"\\\*\\\*/|\\\*|\\\?", lambda sign: wildcards[sign[0]], "([^/]*?)".join(literals))
    if not (match := re.fullmatch(expression, name)):
        raise InputError(f"{key}.path: beside a {{placeholder}}, a pattern can use only *, ** and ?.")
    return dict(zip(columns, match.groups(), strict=True))
