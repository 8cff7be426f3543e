"""Reads and writes a model file: JSON with a format version and a checksum."""

import hashlib
import json
import os
import re
from pathlib import Path

from pydantic import ValidationError

from sepsimart.python_assets.disk import write_whole
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.model import FrozenModel, first_problem
from sepsimart.python_assets.scorers.frozen.upgrade import from_format_1
from sepsimart.python_assets.scorers.registry import SCORERS

FORMAT = "sepsimart-model"
FORMAT_VERSION = 3
_OPENING = re.compile(rb'"format"\s*:\s*"%b"' % FORMAT.encode())
_AGAIN = "Copy it again from its source, or make it again with `sepsimart freeze`."


def checksum(content: object) -> str:
    """A digest of the content and not the bytes, so that other line ends or indents leave a file valid."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def read_model(file: Path) -> FrozenModel:
    try:
        if not _is_model_file(file):
            raise InputError(f"{file}: this is no sepsimart model file. `sepsimart freeze PATH` makes one.")
        document = json.loads(file.read_bytes())
        version = document["format_version"]
        if version > FORMAT_VERSION:
            raise InputError(f"{file}: a newer sepsimart wrote this model file (format {version}). Upgrade sepsimart.")
        content = document["model"]
        if version < 1 or checksum(content) != document["checksum"]:
            raise InputError(f"{file}: the model file is damaged or was edited: its checksum does not match. {_AGAIN}")
        if version == 1:
            content = from_format_1(content)
        if any(entry["recipe"] not in SCORERS for entry in content["scorers"]):
            raise InputError(f"{file}: it has a kind of scorer that is newer than this sepsimart. Upgrade.")
    except OSError as error:
        raise InputError(f"{file}: the model file cannot be opened ({error.strerror}). Check `model`.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file}: the model file is damaged: it is cut short, or is not JSON. {_AGAIN}") from None
    except (LookupError, TypeError, AttributeError):
        raise InputError(f"{file}: the model file is damaged: a part of it is missing. {_AGAIN}") from None
    try:
        return FrozenModel.model_validate_json(json.dumps(content))
    except ValidationError as error:
        raise InputError(f"{file}: the model file is not valid ({first_problem(error, 'model')}). {_AGAIN}") from None


def write_model(model: FrozenModel, file: Path) -> None:
    """Write the file atomically, readable by its owner and group alone. It replaces only a model file."""
    content = model.model_dump(mode="json")
    document = {"format": FORMAT, "format_version": FORMAT_VERSION, "checksum": checksum(content), "model": content}
    require_replaceable(file)
    target = Path(os.path.realpath(file))
    try:
        target.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
        write_whole(target, json.dumps(document, indent=1) + "\n", 0o640)
    except OSError as error:
        raise _unwritable(file, error) from None


def require_replaceable(file: Path) -> None:
    try:
        if file.exists() and not (file.is_file() and (not file.stat().st_size or _is_model_file(file))):
            raise InputError(f"{file}: this exists and is no model file. Give a new file's name, such as model.json.")
    except OSError as error:
        raise _unwritable(file, error) from None


def _unwritable(file: Path, error: OSError) -> InputError:
    return InputError(f"{file}: the model file cannot be written ({error.strerror}). Use another path.")


def _is_model_file(file: Path) -> bool:
    """Checks only the first bytes, so that a damaged model is still recognised and a large file is not read."""
    with file.open("rb") as stream:
        return bool(_OPENING.search(stream.read(400)))
