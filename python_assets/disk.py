"""Digests files, and puts them in place whole, so that a crash leaves the old one or the new one."""

import hashlib
import os
from pathlib import Path
from uuid import uuid4


def digest_of_file(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_in(file: Path, target: Path) -> None:
    flush(file)
    file.replace(target)


def write_whole(target: Path, content: str | bytes, mode: int = 0o666) -> None:
    draft = target.parent / f".sepsimart-draft-{uuid4().hex}"
    draft.touch(mode, exist_ok=False)
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        move_in(draft, target)
    finally:
        draft.unlink(missing_ok=True)
