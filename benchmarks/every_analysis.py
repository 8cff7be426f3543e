"""A whole run of all six analyses on 1,000,000 synthetic stays."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cohort import OUTCOME, write_cohort
from benchmarks.growth import SIZES, TARGET_GIGABYTES
from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse

TARGET_MINUTES = 10
SETTINGS = {
    "analyses": ["index", "survival", "robustness", "baselines", "kinetics", "models"],
    "outcome": OUTCOME | {"days": "days", "horizon_days": 90},
    "covariates": {"age": {"column": "age"}, "sex": {"column": "sex", "type": "category"}},
    "subgroups": ["sex"],
    "baselines": {
        "signatures": {"bedside": ["sofa", "lactate", "urea"]},
        "ablations": {"clinical": ["sofa", "gcs", "map", "age"]},
        "pairs": [["sil1r2", "il18"]],
        "cut_points": {"gcs": [12, 14]},
    },
    "kinetics": {"window_hours": [24, 30]},
}


def main() -> None:
    with TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        cost = timed(SEPSIMART, "run", write_cohort(Path(scratch) / "cohort", SIZES[-1], **SETTINGS), "--out", out)
        aurocs = Warehouse(out).sql("from leaderboard where validation = 'cv'").set_index("scorer")["auroc"]
    np.testing.assert_allclose(aurocs["bei_sample"], aurocs["bei"], rtol=0, atol=0.015)
    print(f"{cost} (target {60 * TARGET_MINUTES} s and {TARGET_GIGABYTES} GB).")
    print("The index's AUROC on the sample agrees with the cohort's.")
