"""Runs independent fits side by side. The libraries release the interpreter's lock, so threads are enough."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from sepsimart.python_assets.arrays import Progress

MAX_THREADS = 8
"""Each holds its own copy of the training stays."""

Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def quiet_and_repeatable() -> Iterator[None]:
    """No library warnings, and no threads inside a matrix product, whose last bits would depend on their number."""
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1, user_api="blas"):
        yield


def run_all(
    work: Callable[[Task], Result], tasks: Sequence[Task], doing: str, progress: Progress, *, side_by_side: bool = True
) -> list[Result]:
    results = []
    with ThreadPoolExecutor(min(cpu_count(), MAX_THREADS) if side_by_side else 1) as pool:
        try:
            for result in pool.map(work, tasks):
                results.append(result)
                progress(f"{doing}: {len(results)} of {len(tasks)}")
        finally:
            pool.shutdown(cancel_futures=True)
    return results
