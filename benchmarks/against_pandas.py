"""A whole run on 40,000 synthetic stays and 2 million readings, against pandas_script.py."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.cohort import write_cohort
from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse

N_STAYS = 40_000
TARGET = 5


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder, out = Path(scratch) / "cohort", Path(scratch) / "out"
        ours = timed(SEPSIMART, "run", write_cohort(folder, N_STAYS), "--out", out)
        warehouse = Warehouse(out)
        for table in ("markers", "folds"):
            warehouse.sql(f"from {table}").to_csv(folder / f"{table}.csv", index=False)
        theirs = timed(sys.executable, Path(__file__).with_name("pandas_script.py"), folder)
        expected = pd.read_csv(folder / "aurocs.csv", index_col=0)
        found = warehouse.sql("from metrics where metric = 'auroc'").set_index("scorer").loc[expected.index]
    np.testing.assert_allclose(found["estimate"], expected["estimate"], rtol=0, atol=1e-9)
    # The two draw different resamples.
    np.testing.assert_allclose(found[["ci_low", "ci_high"]], expected[["ci_low", "ci_high"]], rtol=0, atol=0.003)
    print(f"sepsimart: {ours}\npandas:    {theirs}")
    print(f"{theirs.seconds / ours.seconds:.1f} times faster (target {TARGET}). {len(found)} AUROCs agree to 1e-9.")
