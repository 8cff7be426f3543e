"""Keeps the mapped cells of each large input file between runs, so that a file is parsed only once."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from sepsimart.python_assets.disk import digest_of_file
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.files import InputFile

MIN_BYTES = 250_000
"""A smaller file is parsed in about the time that finding and checking its copy takes."""


@dataclass
class FileCache:
    folder: Path
    version: str
    """Of the code and the libraries that parse."""
    _used: set[Path] = field(default_factory=set)

    def copy_of(self, file: InputFile, settings: str, write: Callable[[Path], None]) -> Path:
        """The file's cells as read with these settings. `write` parses them into a path, unless they are kept."""
        content = digest_of_file(file.path)
        inputs = (self.version, settings, file.path.name, file.named_cells, content)
        key = hashlib.sha256(repr(inputs).encode()).hexdigest()
        # A copy's own digest is in its name, so one that was cut short, damaged or edited is not found.
        copy = next((kept for kept in self.folder.glob(f"{key}-*") if kept == self._sealed(key, kept)), None)
        if not copy:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / f"draft-{uuid4().hex}"
            write(draft)
            if digest_of_file(file.path) != content:
                raise InputError(f"{file.name}: it changed while it was read. Run again once the export has finished.")
            copy = draft.replace(self._sealed(key, draft))
        self._used.add(copy)
        return copy

    def prune(self) -> None:
        """Remove the copies that this run did not read."""
        for file in set(self.folder.glob("*")) - self._used:
            file.unlink()

    def _sealed(self, key: str, copy: Path) -> Path:
        return self.folder / f"{key}-{digest_of_file(copy).hex()}.parquet"
