"""Settings of the whole process. Each is put back afterwards, since the process may be the user's notebook."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """For a library that takes its settings from nowhere else. None unsets a variable."""
    before = {name: os.environ.get(name) for name in variables}
    _apply(variables)
    try:
        yield
    finally:
        _apply(before)


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Saves time: dbt, Dagster and Great Expectations make millions of lasting objects, which each pass revisits."""
    before = gc.get_threshold()
    gc.set_threshold(200_000, 20, 20)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _apply(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
