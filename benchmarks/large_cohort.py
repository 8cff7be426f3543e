"""The index on 300,000 synthetic stays and 15 million readings in Parquet, against index_script.py."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cohort import LARGE, SMALL, write_cohort
from benchmarks.timing import SEPSIMART, Cost, timed
from sepsimart import Warehouse

TARGET = 3


def main(n_stays: int = LARGE) -> None:
    with TemporaryDirectory() as scratch:
        folder, out = Path(scratch) / "large", Path(scratch) / "out"
        small_study = write_cohort(Path(scratch) / "small", SMALL)
        timed(SEPSIMART, "check", small_study, "--out", out)  # the first run after an install parses the dbt project
        small = timed(SEPSIMART, "run", small_study, "--out", Path(scratch) / "small-out")
        large = timed(SEPSIMART, "run", write_cohort(folder, n_stays), "--out", out)
        script = time_script(folder, Warehouse(out))
    print(f"{n_stays:,} stays: {large}\n{SMALL} stays: {small}\nthe script: {script}")
    print(
        f"Beyond the small run it takes {large.seconds - small.seconds:.1f} s, or "
        f"{(large.seconds - small.seconds) / script.seconds:.1f} times the script (target {TARGET}). "
        "Every stay's out-of-fold index agrees to 1e-9."
    )


def time_script(folder: Path, warehouse: Warehouse) -> Cost:
    markers = warehouse.sql("select *, row_number() over (order by marker) - 1 as column_number from markers")
    markers.sort_values("column_number").to_parquet(folder / "markers.parquet")
    warehouse.sql("from folds").to_parquet(folder / "folds.parquet")
    cost = timed(sys.executable, Path(__file__).with_name("index_script.py"), folder)
    ours = warehouse.sql("select bei from index_validation order by stay_id::bigint")["bei"]
    np.testing.assert_allclose(ours, np.load(folder / "bei.npy"), rtol=0, atol=1e-9)
    return cost
