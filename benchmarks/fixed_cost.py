"""A whole run of a small study, `check` and the quick commands, against merely importing the stack.

BENCHMARK_STUDY names a study file to time instead of 225 synthetic stays.
"""

import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.cohort import SMALL, write_cohort
from benchmarks.timing import SEPSIMART, Cost, timed

IMPORTS = "import dbt.cli.main, dagster_dbt, great_expectations, sklearn, lifelines"
TARGETS = (("run", "imports", 1.2), ("check", "run", 0.4), ("--help", "imports", 0.25), ("sql", "imports", 0.25))


def main(repeats: int = 3) -> None:
    with TemporaryDirectory() as scratch:
        study = os.environ.get("BENCHMARK_STUDY") or write_cohort(Path(scratch) / "cohort", SMALL)
        script = Path(scratch) / "imports.py"
        script.write_text(IMPORTS)
        costs: dict[str, list[Cost]] = {}
        for repeat in range(repeats):
            out = ("--out", Path(scratch) / f"out{repeat}")
            for name, command in {
                "imports": (sys.executable, script),
                "check": (SEPSIMART, "check", study, *out),
                "run": (SEPSIMART, "run", study, *out),
                "--help": (SEPSIMART, "--help"),
                "sql": (SEPSIMART, "sql", "select count(*) from stays", *out),
            }.items():
                costs.setdefault(name, []).append(timed(*command))
    seconds = {name: median(cost.seconds for cost in each) for name, each in costs.items()}
    for name, each in costs.items():
        busy = median(cost.seconds * cost.cores for cost in each)
        print(f"{name}: {seconds[name]:.2f} s, and {busy:.2f} processor seconds; medians of {repeats}")
    for name, other, target in TARGETS:
        print(f"{name} takes {seconds[name] / seconds[other]:.2f} times as long as {other} (target {target})")
