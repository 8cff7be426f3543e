"""A frozen model on 30,000 and on 300,000 synthetic stays, and again when a new file has added 1% more."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.cohort import LARGE, SMALL, write_batch, write_cohort
from benchmarks.timing import SEPSIMART, Cost, timed
from sepsimart import Warehouse

TARGET = 0.2
N_TRAINING = 2000
_TRAINING_BATCH, _NEW_BATCH = 900, 901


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
        for n_stays, suffix in ((LARGE // 10, "parquet"), (LARGE, "parquet"), (LARGE, "csv")):
            whole, refresh = _two_nights(model, n_stays, suffix)
            share = (refresh.seconds - small.seconds) / (whole.seconds - small.seconds)
            print(f"{n_stays:,} stays, readings as {suffix}: {whole}\nwith 1% more: {refresh}")
            print(f"Beyond the small run, that is {share:.2f} of a whole run (target {TARGET}). No old score moved.")


def _two_nights(model: str, n_stays: int, suffix: str) -> tuple[Cost, Cost]:
    with TemporaryDirectory() as scratch:
        study, out = write_cohort(Path(scratch) / "cohort", n_stays, suffix, model=model), Path(scratch) / "out"
        whole = timed(SEPSIMART, "run", study, "--out", out)
        before = _scores(out)
        write_batch(study.parent, _NEW_BATCH, n_stays // 100, suffix)
        refresh = timed(SEPSIMART, "run", study, "--out", out)
        after = _scores(out)
    pd.testing.assert_series_equal(after[before.index], before, check_exact=True)
    if len(after) <= len(before):
        raise AssertionError("the new stays have no scores")
    return whole, refresh


def _scores(out: Path) -> "pd.Series[float]":
    return Warehouse(out).sql("from scores").set_index(["scorer", "stay_id"])["risk_score"]
