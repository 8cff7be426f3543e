"""A frozen model on 300,000 synthetic stays, and again when a new file has added 1% more."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.cohort import LARGE, SMALL, write_batch, write_cohort
from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse

TARGET = 0.2
N_TRAINING = 2000
_TRAINING_BATCH, _NEW_BATCH = 900, 901


def main(n_stays: int = LARGE) -> None:
    with TemporaryDirectory() as scratch:
        training, small_folder, folder = (Path(scratch) / name for name in ("training", "small", "large"))
        model, out = str(Path(scratch) / "model.json"), folder / "out"
        study = write_cohort(training, 0, name="synthetic training")
        write_batch(training, _TRAINING_BATCH, N_TRAINING)
        timed(SEPSIMART, "run", study, "--out", training / "out")
        timed(SEPSIMART, "freeze", model, "--out", training / "out")
        small = timed(SEPSIMART, "run", write_cohort(small_folder, SMALL, model=model), "--out", small_folder / "out")
        whole = timed(SEPSIMART, "run", write_cohort(folder, n_stays, model=model), "--out", out)
        before = _scores(out)
        write_batch(folder, _NEW_BATCH, n_stays // 100)
        refresh = timed(SEPSIMART, "run", folder / "study.yml", "--out", out)
        after = _scores(out)
    pd.testing.assert_series_equal(after[before.index], before, check_exact=True)
    if len(after) <= len(before):
        raise AssertionError("the new stays have no scores")
    print(f"{n_stays:,} stays: {whole}\nwith 1% more: {refresh}\n{SMALL} stays: {small}")
    share = (refresh.seconds - small.seconds) / (whole.seconds - small.seconds)
    print(f"Beyond the small run, the refresh takes {share:.2f} of a whole run (target {TARGET}). No old score moved.")


def _scores(out: Path) -> "pd.Series[float]":
    return Warehouse(out).sql("from scores").set_index(["scorer", "stay_id"])["risk_score"]
