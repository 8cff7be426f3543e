"""Runs the user's code, and explains its failures by file and line without quoting a patient's value."""

import ast
import os
import random
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.study.own_scorers import code_files, is_installed

Result = TypeVar("Result")

# Their text is about the code. That of any other error may quote the data.
_SAFE_ERRORS = ("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError", "InvalidParameterError")
_ENCODE = "It cannot take a category. Encode those first, as with OneHotEncoder in a ColumnTransformer."
_CAUSES = {
    "contains nan": "It cannot take missing values. Put a SimpleImputer before it in a Pipeline.",
    "unknown categor": 'It met a level that its training stays lacked. Give the encoder handle_unknown="ignore".',
    "could not convert string": _ENCODE,
    "cannot cast object dtype": _ENCODE,
    "non-numeric data": _ENCODE,
    "enable_categorical": _ENCODE,
    "positional argument": "A function was called with more or fewer arguments than it takes.",
    "has no attribute": "It asks an object for an attribute or method that it does not have.",
}
"""By a phrase of an error's text, what went wrong."""


class BadPredictionError(Exception):
    """Its text says what is wrong, and quotes no value."""


@dataclass
class UsersCode:
    name: str
    """The scorer's."""
    seed: int
    files: tuple[Path, ...] = ()
    """Empty in a notebook, where errors are raised as they are."""
    line: int | None = None
    """Where the first file defines the function that the study names."""
    columns: tuple[str, ...] = ()

    @classmethod
    def load(cls, name: str, reference: str, study_file: Path, seed: int) -> tuple["UsersCode", object]:
        """Also what the function that the reference names returns."""
        code = cls(name, seed, tuple(code_files(name, reference, study_file)))
        place, _, function_name = reference.rpartition(":")
        is_file = place.endswith(".py")
        with _importable(code.files[0].parent if is_file else study_file.parent, code.files):
            run = (lambda: runpy.run_path(str(code.files[0]))) if is_file else (lambda: vars(import_module(place)))
            names = code.call("could not be loaded", run, has_data=False)
            if not callable(function := names.get(function_name)):
                known = [key for key, value in names.items() if callable(value)]
                raise code.mistake(
                    f"needs a function or class {function_name!r} here.{did_you_mean(function_name, known)}"
                )
            # A new object, which looks for thread pools again now that the code has imported its libraries.
            code = replace(code, line=_line_of(function_name, code.files[0]))
            return code, code.call("could not be made", function, has_data=False)

    def call(self, failure: str, function: Callable[..., Result], *arguments: object, has_data: bool = True) -> Result:
        try:
            # Warnings can quote values too.
            with _seeded(self.seed), self._thread_pools.limit(limits=1), warnings.catch_warnings(action="ignore"):
                return function(*arguments)
        except (Exception, SystemExit) as error:
            if not self.files:
                raise
            frames = [
                frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) in self.files
            ]
            place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else None
            mistake = self.mistake(f"{failure}: {self._cause(error, has_data=has_data)}", place)
        # Outside the handler, so that the first error and its text do not travel with this one.
        raise mistake

    @cached_property
    def _thread_pools(self) -> ThreadpoolController:
        """The libraries' own. They get one thread, so that no result depends on the number of cores."""
        return ThreadpoolController()

    def mistake(self, what: str, place: str | None = None) -> InputError:
        if self.files and not place:
            place = f"{self.files[0]}, line {self.line}" if self.line else str(self.files[0])
        return InputError(f"{place}: the scorer {self.name!r} {what}" if place else f"The scorer {what}")

    def _cause(self, error: BaseException, *, has_data: bool) -> str:
        kind, text = type(error).__name__, str(error)
        if isinstance(error, BadPredictionError):
            return text
        # A text that is spelled out in the code that raised it cannot have come from the data.
        constants = [value for frame, _ in traceback.walk_tb(error.__traceback__) for value in frame.f_code.co_consts]
        is_literal = len(error.args) == 1 and isinstance(error.args[0], str) and error.args[0] in constants
        if isinstance(error, KeyError) and is_literal and has_data:
            return f"{kind}: {text}. The study's columns are {', '.join(self.columns)}."
        if not has_data or is_literal or kind in _SAFE_ERRORS or os.environ.get("SEPSIMART_DEBUG"):
            return f"{kind}: {text}"
        causes = [cause for phrase, cause in _CAUSES.items() if phrase in text.lower()]
        if isinstance(error, KeyError) or "column" in text:
            causes.append(f"The study's columns are {', '.join(self.columns)}.")
        return " ".join(
            [f"{kind}.", *causes[:1], "SEPSIMART_DEBUG=1 adds the error's text, which may quote patient data."]
        )


def _line_of(name: str, file: Path) -> int | None:
    for node in ast.parse(file.read_bytes()).body if file.suffix == ".py" else ():
        targets = [getattr(target, "id", None) for target in getattr(node, "targets", ())]
        if name in (getattr(node, "name", None), *targets):
            return node.lineno
    return None


@contextmanager
def _importable(folder: Path, files: tuple[Path, ...]) -> Iterator[None]:
    """Lets the code import from this folder. Its modules are read afresh, since a notebook outlives an edit."""
    own = {str(file) for file in files if not is_installed(file)}

    def forget() -> dict[str, ModuleType]:
        names = [name for name, module in sys.modules.copy().items() if getattr(module, "__file__", None) in own]
        return {name: sys.modules.pop(name) for name in names}

    before, path, no_bytecode = forget(), sys.path.copy(), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        forget()
        sys.modules.update(before)
        sys.path[:], sys.dont_write_bytecode = path, no_bytecode


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Code that draws from the global generators gives the same result in every run."""
    before: tuple[Any, Any] = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])  # noqa: NPY002
