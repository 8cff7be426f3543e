"""The study key `scorers`, and the files of the user's code that it stands for. Nothing here runs that code."""

import ast
import os
import re
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, get_args

from pydantic import AfterValidator

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.models import LearnerName
from sepsimart.python_assets.study.section import Name

BUILT_IN = {"bei", "biomarker_only", "biomarker_extended", "sirs", "qsofa", "course", *get_args(LearnerName)}
_DATA = (".csv", ".tsv", ".json", ".yml", ".yaml", ".toml", ".joblib", ".pkl", ".pickle", ".npy", ".npz", ".onnx")
"""Files that may hold a scorer's settings or coefficients. Not a log or a database, which every run would change."""


def _checked(scorers: dict[str, str]) -> dict[str, str]:
    for name, reference in scorers.items():
        if not re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+", reference):
            raise ValueError(f'{name}: write "file.py:function" or "module:function".')
        if name.lower() in BUILT_IN or name.lower().startswith("bei_") or ":" in name:
            raise ValueError(f"{name!r} is kept for sepsimart's own scorers. Give {reference} another name.")
    return dict(sorted(scorers.items()))


OwnScorers = Annotated[dict[Name, str], AfterValidator(_checked)]


def code_files(name: str, reference: str, study_file: Path) -> list[Path]:
    """The file that a reference names, and then those of the user's that it imports or reads."""
    place, folder = reference.rpartition(":")[0], study_file.parent
    file = folder / place if place.endswith(".py") else _module_file(place, folder)
    if not (file and file.is_file()):
        where = "Its path is relative to the study file." if file else "Install it, or put it beside the study file."
        raise InputError(f"{study_file}: scorers.{name}: there is no {'file' if file else 'module'} {place}. {where}")
    if is_installed(file) and not place.endswith(".py"):
        return [file]
    root = file.parents[0 if place.endswith(".py") else place.count(".") + (file.name == "__init__.py")]
    files = [file]
    for each in files:  # The list grows while it is walked.
        if each.suffix == ".py":
            nodes = _parsed(each, name)
            files += sorted((_imported(nodes, each, root) | _data_files(nodes, each, folder)).difference(files))
    return files


def is_installed(file: Path) -> bool:
    return "site-packages" in file.parts


def _module_file(module: str, folder: Path) -> Path | None:
    """Part by part, since `find_spec` would import the packages above it."""
    top, *rest = module.split(".")
    spec = PathFinder.find_spec(top, [str(folder)])
    if not (spec and spec.origin) and top != "__main__":
        spec = find_spec(top) or spec
    for part in rest:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def _parsed(file: Path, name: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(file.read_bytes())))
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: the scorer {name!r} has a syntax error: {error.msg}.") from None
    except OSError as error:
        raise InputError(f"{file}: the file of the scorer {name!r} cannot be read ({error.strerror}).") from None


def _data_files(nodes: list[ast.AST], file: Path, study_folder: Path) -> set[Path]:
    """Those that the code names in quotes: beside it, beside the study, or in a folder there that it also names."""
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    folders = filter(os.path.isdir, (top / text for top in (file.parent, study_folder) for text in {"", *texts}))
    return set(filter(os.path.isfile, (folder / text for folder in folders for text in texts if text.endswith(_DATA))))


def _imported(nodes: list[ast.AST], file: Path, root: Path) -> set[Path]:
    found = set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                path = file.parent.joinpath(*[".."] * (level - 1)).resolve() if level else root
                for part in filter(None, f"{package}.{alias.name}".split(".")):
                    path /= part
                    found |= {path.with_suffix(".py"), path / "__init__.py"}
    return set(filter(Path.is_file, found))
