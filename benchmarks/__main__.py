"""Runs the benchmarks: `python -m benchmarks` for all, or name some. Each checks that its two sides agree."""

import sys
from importlib import import_module

BENCHMARKS = (
    "bootstrap",
    "mice",
    "models",
    "fixed_cost",
    "large_cohort",
    "nightly",
    "interfaces",
    "growth",
    "spark",
    "every_analysis",
    "null_cohorts",
    "sepsis3",
    "course",
)

for name in sys.argv[1:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"Choose from {', '.join(BENCHMARKS)}.")
    print(f"\n{name}", flush=True)
    import_module(f"benchmarks.{name}").main()
