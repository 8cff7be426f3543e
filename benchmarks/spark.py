"""The index on Spark and on DuckDB, at two sizes, which give each engine's fixed cost and its cost per reading."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.cohort import READINGS_PER_STAY, SMALL, write_cohort
from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse

SIZES = (SMALL, 60_000)
ENGINES = ("duckdb", "spark")


def main() -> None:
    seconds = pd.DataFrame(index=SIZES, columns=ENGINES, dtype=float)
    for n_stays in SIZES:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            study = write_cohort(folder / "cohort", n_stays)
            for engine in ENGINES:
                cost = timed(SEPSIMART, "run", study, "--out", folder / engine, "--engine", engine)
                seconds.loc[n_stays, engine] = cost.seconds
                print(f"{n_stays:,} stays on {engine}: {cost.seconds:.0f} s", flush=True)
            scores = (Warehouse(folder / engine).sql("from scores order by scorer, stay_id") for engine in ENGINES)
            pd.testing.assert_frame_equal(*scores, rtol=0, atol=1e-9)
    millions = (SIZES[1] - SIZES[0]) * READINGS_PER_STAY / 1e6
    for engine, (small, large) in seconds.items():
        print(f"{engine}: {small:.0f} s, and {(large - small) / millions:.1f} s per million readings")
    print("Every score agrees to 1e-9.")
