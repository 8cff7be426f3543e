"""Runs independent fits in parallel. The libraries release the interpreter's lock, so threads are enough."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from sepsimart.python_assets.arrays import Progress, silent

MAX_THREADS = 8
"""A limit for memory's sake: each thread holds its own copy of the training stays."""

Task = TypeVar("Task")
Result = TypeVar("Result")


@cache
def _pools(user_api: str, library: str) -> ThreadpoolController:
    """The thread pools of this kind that are loaded once the library is. Cached, since finding them is slow."""
    import_module(library)
    return ThreadpoolController().select(user_api=user_api)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keeps matrix products on one thread, so that their last bits do not depend on the number of cores."""
    with _pools("blas", "scipy.linalg").limit(limits=1):
        yield


@contextmanager
def one_openmp_thread(library: str) -> Iterator[None]:
    """The same for a library's own loops. It holds only in the thread that calls it."""
    with _pools("openmp", library).limit(limits=1):
        yield


@contextmanager
def quiet_and_repeatable() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"), one_blas_thread():
        yield


def run_all(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    doing: str = "",
    progress: Progress = silent,
    *,
    max_threads: int = MAX_THREADS,
) -> list[Result]:
    results = []
    pool = ThreadPoolExecutor(min(cpu_count(), max_threads))
    try:
        for result in pool.map(work, tasks):
            results.append(result)
            progress(f"{doing}: {len(results)} of {len(tasks)}")
    finally:
        # An interrupt does not wait for the fits under way, which can take minutes.
        pool.shutdown(wait=False, cancel_futures=True)
    return results
