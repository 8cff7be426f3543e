"""Runs the command line in this process, which saves importing dbt and Dagster each time."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from sepsimart.orchestration.cli import main

SEPSIMART = [sys.executable, "-c", "import sys; from sepsimart.orchestration.cli import main; sys.exit(main())"]


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def sepsimart(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Finished(status, out.getvalue(), err.getvalue())
