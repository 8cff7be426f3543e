"""Progress on standard error: one live line in a terminal, and a line per step in a log."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress as ProgressLine
from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

from sepsimart.python_assets.arrays import Progress


@contextmanager
def show_progress() -> Iterator[Progress]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _Log(console)
        return
    columns = (SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with ProgressLine(*columns, console=console, transient=True) as line:
        task = line.add_task("")
        yield lambda message: line.update(task, description=message)


@contextmanager
def working(message: str) -> Iterator[None]:
    """For a command of one long step. A log gets no line for it."""
    if not Console(stderr=True).is_terminal:
        yield
        return
    with show_progress() as progress:
        progress(message)
        yield


class _Log:
    """Leaves out a count, such as "scorer 3 of 18", that follows the line before within a few seconds."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self.start = self.last_line = time.monotonic()

    def __call__(self, message: str) -> None:
        now = time.monotonic()
        if now - self.last_line > 5 or not re.search(r"\d of \d", message):
            self.console.out(f"[{now - self.start:4.0f} s] {message}", highlight=False)
            self.last_line = now
