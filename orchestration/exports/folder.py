"""A folder with a Parquet or CSV file for each table, and a manifest that says which files are the export's."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from sepsimart.orchestration.exports.formulas import AS_TEXT, FORMULA_START
from sepsimart.orchestration.exports.staging import staging
from sepsimart.python_assets.disk import move_in
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.contents import FORMAT_VERSION, Contents, Exported, Stamp, Write
from sepsimart.python_assets.warehouse.tables import published_tables
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

MANIFEST = "sepsimart-export.json"

Digests = dict[str, list[str]]
"""Each file's SHA-256 by its name. While files are being replaced, both the old and the new digest are listed."""
Writers = dict[str, Callable[[Path], None]]
"""What writes each file, by its name."""


@dataclass(frozen=True)
class Folder:
    path: Path
    format: str
    manifest: str = MANIFEST

    def __str__(self) -> str:
        return str(self.path)

    def holds(self, stamp: Stamp) -> bool:
        held, files = self._manifest()
        return held == stamp and all(
            name.endswith(self.format) and (self.path / name).is_file() and len(digests) == 1
            for name, digests in files.items()
        )

    @contextmanager
    def lock(self) -> Iterator[Write]:
        with self.staging() as scratch:
            yield partial(self._write, scratch)

    def staging(self) -> AbstractContextManager[Path]:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self}: this is a file, and a {self.format} export needs a folder.")
        return staging(self.path)

    def _write(self, scratch: Path, contents: Contents) -> None:
        write = _write_csv if self.format == "csv" else _write_parquet
        files: Writers = {f"{table.table.name}.{self.format}": partial(write, table) for table in contents.tables}
        self.replace(scratch, contents.stamp, files)

    def replace(self, scratch: Path, stamp: Stamp, files: Writers) -> None:
        """Puts these files in the place of those that the manifest lists."""
        held, old = self._manifest()
        stamp.require_replaceable(held, str(self))
        self._require_ours({*files, *old, *(_private_names() if stamp.shareable else ())}, old)
        for name, write in files.items():
            write(scratch / name)
        new = {name: [_digest(scratch / name)] for name in files}
        # If this is killed from here on, the next export knows both the old files and the new as its own.
        both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        self._record(held or stamp, both, scratch)
        for name in old.keys() - new.keys():
            (self.path / name).unlink(missing_ok=True)
        for name in new:
            move_in(scratch / name, self.path / name)
        self._record(stamp, new, scratch)

    def _require_ours(self, names: set[str], ours: Digests) -> None:
        for file in sorted(self.path.iterdir()):
            if file.name in names and not (file.is_file() and _digest(file) in ours.get(file.name, ())):
                fault = "has been changed since it was exported" if file.name in ours else "is not from this export"
                raise InputError(f"{file} {fault}. Move it away, or use another folder.")

    def _manifest(self) -> tuple[Stamp | None, Digests]:
        file = self.path / self.manifest
        if not file.is_file():
            return None, {}
        try:
            manifest = json.loads(file.read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                return Stamp("", "", shareable=False, format_version=manifest["format_version"]), {}
            files = {Path(name).name: list(digests) for name, digests in manifest.pop("files").items()}
            return Stamp(**manifest), files
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{file} cannot be read as an export's manifest. Use another folder.") from None

    def _record(self, stamp: Stamp, files: Digests, scratch: Path) -> None:
        (scratch / self.manifest).write_text(json.dumps(asdict(stamp) | {"files": files}, indent=1))
        move_in(scratch / self.manifest, self.path / self.manifest)


def _private_names() -> set[str]:
    """File names that a shareable export's folder must not have, since they would hold what it leaves out."""
    return {WAREHOUSE, *(f"{table.name}.{suffix}" for table in published_tables() for suffix in ("csv", "parquet"))}


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _write_parquet(exported: Exported, file: Path) -> None:
    fields = [
        field.with_metadata({"description": column.description})
        for field, column in zip(exported.schema, exported.table.columns, strict=True)
    ]
    with pq.ParquetWriter(file, pa.schema(fields, {"description": exported.table.description})) as writer:
        for batch in exported.batches():
            writer.write_batch(batch)


def _write_csv(exported: Exported, file: Path) -> None:
    with arrow_csv.CSVWriter(str(file), exported.schema) as writer:
        for batch in exported.batches():
            columns = [
                pc.replace_substring_regex(column, FORMULA_START, AS_TEXT) if column.type == pa.string() else column
                for column in batch.columns
            ]
            writer.write_batch(pa.record_batch(columns, schema=batch.schema))
