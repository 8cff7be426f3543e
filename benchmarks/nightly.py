"""A frozen model on a synthetic cohort to which a new file has added 1% more stays: refreshed, and run from nothing."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cohort import LARGE, READINGS_PER_STAY, SMALL, write_batch, write_cohort
from benchmarks.timing import SEPSIMART, Cost, timed
from sepsimart import Warehouse
from sepsimart.python_assets.warehouse.tables import published_tables

TARGET = 0.2
N_TRAINING = 2000
_TRAINING_BATCH, _NEW_BATCH = 900, 901
_OF_THE_RUN = ("release", "release_history", "metric_history", "stay_arrivals")  # these hold the release's id


def main() -> None:
    with TemporaryDirectory() as scratch:
        training, small_folder = Path(scratch) / "training", Path(scratch) / "small"
        model = str(Path(scratch) / "model.json")
        study = write_cohort(training, 0, name="synthetic training")
        write_batch(training, _TRAINING_BATCH, N_TRAINING)
        timed(SEPSIMART, "run", study, "--out", training / "out")
        timed(SEPSIMART, "freeze", model, "--out", training / "out")
        small = timed(SEPSIMART, "run", write_cohort(small_folder, SMALL, model=model), "--out", small_folder / "out")
        print(f"{SMALL} stays: {small}")
        for n_stays, n_each, suffix in ((LARGE, READINGS_PER_STAY, "parquet"), (LARGE // 10, 500, "csv")):
            whole, refresh = _second_night(model, n_stays, n_each, suffix)
            share = (refresh.seconds - small.seconds) / (whole.seconds - small.seconds)
            print(f"{n_stays:,} stays with {n_each} readings each as {suffix}, and 1% more")
            print(f"from nothing: {whole}\nrefreshed: {refresh}")
            print(f"Beyond the small run, that is {share:.2f} of a whole run (target {TARGET}). The tables are equal.")


def _second_night(model: str, n_stays: int, n_each: int, suffix: str) -> tuple[Cost, Cost]:
    with TemporaryDirectory() as scratch:
        study = write_cohort(Path(scratch) / "cohort", n_stays, suffix, n_each, model=model)
        refreshed, forced = Path(scratch) / "refreshed", Path(scratch) / "forced"
        timed(SEPSIMART, "run", study, "--out", refreshed)
        shutil.copytree(refreshed, forced)
        write_batch(study.parent, _NEW_BATCH, n_stays // 100, suffix, n_each)
        refresh = timed(SEPSIMART, "run", study, "--out", refreshed)
        whole = timed(SEPSIMART, "run", study, "--out", forced, "--force")
        for table in (table.name for table in published_tables() if table.name not in _OF_THE_RUN):
            digest = f"select count(*), sum(hash(hash(*columns(*))))::text from {table}"
            if not Warehouse(refreshed).sql(digest).equals(Warehouse(forced).sql(digest)):
                raise AssertionError(f"{table} differs from that of a run from nothing")
    return whole, refresh
