"""The clinical tables from 10 and 100 copies of the MIMIC-IV demo as Parquet, against one aggregate of `chartevents`.

BENCHMARK_MIMIC names the folder of the demo, with its `hosp` and `icu`.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import duckdb

from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse

COPIES = (1, 10, 100)
TARGET_RATIO, TARGET_GIGABYTES = 5, 3
TABLES = ("sofa_hourly", "sofa_first_day", "suspected_infections", "sepsis3")
IDS = ("subject_id", "hadm_id", "stay_id", "specimen_id", "micro_specimen_id", "labevent_id", "orderid", "linkorderid")
AGGREGATE = "select stay_id, itemid, count(value), avg(valuenum), max(charttime) from read_parquet(?) group by all"


def write_copies(demo: Path, folder: Path, n_copies: int) -> Path:
    """Each copy has its own ids, and follows the one before it, as patients do in MIMIC-IV."""
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        for file in demo.glob("*/*.csv.gz"):
            read = "read_csv(?, sample_size = -1, quote = '\"', escape = '\"')"
            connection.execute(f"create or replace table rows as from {read}", [str(file)])
            ids = [name for name in connection.table("rows").columns if name in IDS]
            copies = [
                f"select * replace ({', '.join(f'{name} + {copy * 10**8} as {name}' for name in ids)}) from rows"
                for copy in range(n_copies if ids else 0)
            ]
            target = folder / file.parent.name / file.name.replace(".csv.gz", ".parquet")
            target.parent.mkdir(parents=True, exist_ok=True)
            connection.sql(" union all ".join(copies) or "from rows").write_parquet(str(target))
    (folder / "study.yml").write_text("name: copies\nrecords: {format: mimic_iv, path: .}\nanalyses: []\n")
    return folder / "study.yml"


def aggregate_seconds(chartevents: Path) -> tuple[float, float]:
    """By the clock and of the processors, each the median of three."""
    clock, processors = [], []
    for _ in range(3):
        with duckdb.connect() as connection:
            start = perf_counter(), process_time()
            connection.execute(f"create table result as {AGGREGATE}", [str(chartevents)])
            clock.append(perf_counter() - start[0])
            processors.append(process_time() - start[1])
    return median(clock), median(processors)


def main() -> None:
    if "BENCHMARK_MIMIC" not in os.environ:
        print("Skipped: set BENCHMARK_MIMIC to the folder of the MIMIC-IV demo.")
        return
    costs, counts = {}, {}
    for n_copies in COPIES:
        with TemporaryDirectory() as scratch:
            records, out = Path(scratch) / "records", Path(scratch) / "out"
            # In another process, since a command's peak memory counts that of the process that started it.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                study = pool.submit(write_copies, Path(os.environ["BENCHMARK_MIMIC"]), records, n_copies).result()
            if n_copies == 1:  # the first run of an installation also parses the dbt project
                timed(SEPSIMART, "run", study, "--out", Path(scratch) / "first")
            cost = costs[n_copies] = timed(SEPSIMART, "run", study, "--out", out)
            counts[n_copies] = [Warehouse(out).sql(f"select count(*) from {table}").iloc[0, 0] for table in TABLES]
            clock, processors = aggregate_seconds(records / "icu" / "chartevents.parquet")
        assert counts[n_copies] == [n_copies * count for count in counts[1]]
        print(f"{n_copies:>3} copies: {cost}; the aggregate {clock:.2f} s, {processors:.2f} processor s", flush=True)
    # The run on one copy stands for the fixed cost.
    extra = {n: cost.seconds - costs[1].seconds for n, cost in costs.items()}
    work = {n: cost.seconds * cost.cores - costs[1].seconds * costs[1].cores for n, cost in costs.items()}
    print(
        f"Beyond the fixed cost: {extra[100]:.1f} s and {work[100]:.1f} processor s, which is {extra[100] / clock:.1f} "
        f"and {work[100] / processors:.1f} times the aggregate (target {TARGET_RATIO}), "
        f"in {costs[100].gigabytes:.1f} GB (target {TARGET_GIGABYTES}). "
        f"A further copy takes {work[10] / 9:.2f} processor s up to 10, and {work[100] / 99:.2f} up to 100."
    )
