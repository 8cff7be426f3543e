"""endless_run.py WHERE ARGUMENT...: the command line, with a step that never ends. It says when it is stuck."""

import hashlib
import sys

from sepsimart.orchestration.cli import main
from sepsimart.orchestration.definitions import refresh
from sepsimart.python_assets.analyses.design import steps as design
from sepsimart.python_assets.threads import run_all


def in_compiled_code(*_):
    """Like a solver's one long call, it looks at no signal."""
    print("stuck", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 4096)


def in_a_query(draft, **_):
    print("stuck", flush=True)
    draft.database.connection.execute("select sum(hash(range)) from range(1e15::bigint)")


if __name__ == "__main__":
    match sys.argv[1]:
        case "main_thread":
            refresh.run_job = in_compiled_code
        case "query":
            refresh.run_job = in_a_query
        case "fits_in_the_job":
            design.draw_design = lambda *_, **__: run_all(in_compiled_code, [1])
    sys.exit(main(sys.argv[2:]))
