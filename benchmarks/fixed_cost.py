"""A whole run of a small study, and the quick commands, against merely importing the stack.

BENCHMARK_STUDY names a study file to time instead of 225 synthetic stays.
"""

import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.cohort import write_cohort
from benchmarks.timing import SEPSIMART, timed

IMPORTS = "import dbt.cli.main, dagster_dbt, great_expectations, sklearn, lifelines"
REPEATS = 3


def main() -> None:
    with TemporaryDirectory() as scratch:
        study = os.environ.get("BENCHMARK_STUDY") or write_cohort(Path(scratch) / "cohort", 225)
        script = Path(scratch) / "imports.py"
        script.write_text(IMPORTS)
        times: dict[str, list[float]] = {}
        for repeat in range(REPEATS):
            out = ("--out", Path(scratch) / f"out{repeat}")
            for name, command in {
                "imports": (sys.executable, script),
                "run": (SEPSIMART, "run", study, *out),
                "--help": (SEPSIMART, "--help"),
                "sql": (SEPSIMART, "sql", "select count(*) from stays", *out),
            }.items():
                times.setdefault(name, []).append(timed(*command).seconds)
    imports = median(times["imports"])
    print(f"imports: {imports:.2f} s, the median of {REPEATS}")
    for name, target in (("run", 3), ("--help", 0.25), ("sql", 0.25)):
        print(f"{name}: {median(times[name]):.2f} s, {median(times[name]) / imports:.2f} of that (target {target})")
