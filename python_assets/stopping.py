"""Ends a process soon after Ctrl-C or SIGTERM, even while a library is deep in a fit that Python cannot interrupt."""

import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

GRACE_SECONDS = 2
"""How long an interrupted process has to end by itself."""
INTERRUPTED_STATUS = 130
_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}

_asked_to_stop = threading.Event()
_cleanups: list[Callable[[], object]] = []


def is_stopping() -> bool:
    """Whether a signal has come. DuckDB, among others, turns the interrupt into an error of its own."""
    return _asked_to_stop.is_set()


@contextmanager
def at_forced_exit(cleanup: Callable[[], object]) -> Iterator[None]:
    """A forced exit runs no `finally`. If it comes inside this block, `cleanup` runs first, on another thread."""
    _cleanups.append(cleanup)
    try:
        yield
    finally:
        _cleanups.remove(cleanup)


def removed_at_forced_exit(folder: str | Path) -> AbstractContextManager[None]:
    return at_forced_exit(lambda: shutil.rmtree(folder, ignore_errors=True))


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """SIGTERM and SIGHUP raise KeyboardInterrupt, as Ctrl-C does. What `nohup` ignores stays ignored."""
    with ExitStack() as restore:
        for number in _STOP_SIGNALS:
            # Also SIGINT, which a script's `&` ignores, because Dagster gives its handler to SIGTERM.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                restore.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


@contextmanager
def sigterm_handler_restored() -> Iterator[None]:
    """A job leaves SIGTERM with the handler of SIGINT, in place of that of the program that ran it."""
    with ExitStack() as restore:
        own = signal.getsignal(signal.SIGTERM)
        if own is not None and threading.current_thread() is threading.main_thread():
            restore.callback(signal.signal, signal.SIGTERM, own)
        yield


@contextmanager
def prompt_exit() -> Iterator[None]:
    """A stop signal inside this block ends the process within the grace period. Only for a process that is ours."""
    # Python runs a handler only once the main thread is back from compiled code, but it writes to this pipe at once.
    received, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    threading.Thread(target=_exit_after_signal, args=(received,), daemon=True).start()
    previous = signal.set_wakeup_fd(wakeup)
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        os.close(wakeup)


def _exit_after_signal(received: int) -> None:
    with os.fdopen(received, "rb", buffering=0) as pipe:
        if not any(number in _STOP_SIGNALS for [number] in iter(lambda: pipe.read(1), b"")):
            return
        _asked_to_stop.set()
        time.sleep(GRACE_SECONDS)
        with ExitStack() as last_steps:
            last_steps.callback(os._exit, INTERRUPTED_STATUS)
            for cleanup in _cleanups.copy():
                last_steps.callback(cleanup)
