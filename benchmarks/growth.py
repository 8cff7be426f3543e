"""A whole run on 100,000 and on 1,000,000 synthetic stays, with 50 readings each."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cohort import write_cohort
from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse

SIZES = (100_000, 1_000_000)
TARGET_RATIO, TARGET_GIGABYTES = 11, 4


def main() -> None:
    costs, aurocs = [], []
    for n_stays in SIZES:
        with TemporaryDirectory() as scratch:
            out = Path(scratch) / "out"
            costs.append(timed(SEPSIMART, "run", write_cohort(Path(scratch) / "cohort", n_stays), "--out", out))
            aurocs.append(Warehouse(out).sql("select estimate from metrics where metric = 'auroc' order by scorer"))
        print(f"{n_stays:>9,} stays: {costs[-1]}", flush=True)
    # Both cohorts come from one distribution, so they may differ by sampling error alone.
    np.testing.assert_allclose(*aurocs, rtol=0, atol=0.015)
    print(
        f"{costs[1].seconds / costs[0].seconds:.1f} times as long (target {TARGET_RATIO}), "
        f"in {costs[1].gigabytes:.1f} GB (target {TARGET_GIGABYTES}). Every AUROC agrees within sampling error."
    )
