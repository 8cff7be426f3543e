"""Tells whether a study or its inputs have changed."""

import hashlib
from pathlib import Path

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.reading.table import input_files
from sepsimart.python_assets.study.schema import Study


def study_files(study: Study) -> list[Path]:
    sources = {"stays": study.stays, "measurements": study.measurements}
    return [file for key, source in sources.items() if source for file in input_files(source, study.file.parent, key)]


def input_digest(study: Study) -> str:
    digest = hashlib.sha256()
    for file in study_files(study):
        try:
            with file.open("rb") as stream:
                digest.update(file.name.encode() + hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise InputError(f"{study.file}: an input file cannot be read ({error.strerror}).") from None
    return digest.hexdigest()


def study_digest(study: Study) -> str:
    return hashlib.sha256(study.model_dump_json().encode()).hexdigest()
