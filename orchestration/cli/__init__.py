"""The command line. Commands import what they need when they run, so that `--help` and `sql` start at once."""

import argparse
import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module

from sepsimart.python_assets.environment import rare_garbage_collection
from sepsimart.python_assets.errors import without_data
from sepsimart.python_assets.stopping import (
    INTERRUPTED_STATUS,
    at_forced_exit,
    is_stopping,
    prompt_exit,
    signals_as_interrupts,
)

COMMANDS = (
    "demo",
    "init",
    "check",
    "run",
    "sql",
    "compare",
    "export",
    "freeze",
    "releases",
    "rollback",
    "serve",
    "dashboard",
    "report",
    "figures",
    "docs",
    "schema",
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="sepsimart",
        description="Turn sepsis cohort files into a DuckDB warehouse of validated scores and statistics.",
        epilog="New here? Try `sepsimart demo`. This is a research tool, not a medical device.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name in COMMANDS:
        module = import_module(f"sepsimart.orchestration.cli.commands.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    parsed = parser.parse_args(arguments)
    if parsed.version:
        print(import_module("importlib.metadata").version("sepsimart"))
        return 0
    if not parsed.command:
        parser.print_help()
        return 2
    atexit.register(gc.freeze)  # or Python spends seconds collecting garbage as it exits
    # After a forced exit Python's helper process frees dbt's semaphores, and would warn that it had to.
    os.environ.setdefault("PYTHONWARNINGS", "ignore::UserWarning:multiprocessing.resource_tracker")
    try:
        with _stoppable(parsed.command), rare_garbage_collection():
            parsed.run(parsed)
    except KeyboardInterrupt:
        return _interrupted()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if is_stopping():
            return _interrupted()
        failure = without_data(error, f"sepsimart {parsed.command}")
        print(failure, file=sys.stderr)
        return failure.exit_status
    return 0


@contextmanager
def _stoppable(command: str) -> Iterator[None]:
    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():  # no other thread receives signals
            handlers.enter_context(signals_as_interrupts())
            if command != "serve":  # it has other processes to stop, and keeps its own deadline
                handlers.enter_context(prompt_exit())
                handlers.enter_context(at_forced_exit(_interrupted))
        yield


def _interrupted() -> int:
    print("Interrupted.", file=sys.stderr)
    return INTERRUPTED_STATUS
