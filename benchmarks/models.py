"""A whole run of `models` on 14,691 synthetic stays with 13 skewed, near-collinear labs, against models_script.py."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from benchmarks.laboratory import laboratory_cohort
from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse
from sepsimart.python_assets.study.catalogue import catalogue
from sepsimart.python_assets.study.models import Models

N_STAYS = 14_691
TARGET = 0.5
MAX_AUROC_GAP = 0.015
"""The two sides draw different imputations."""


def write_study(folder: Path, n_stays: int = N_STAYS) -> Path:
    stays = laboratory_cohort(n_stays)
    stays.to_csv(folder / "stays.csv", index_label="stay")
    study = {
        "name": "synthetic laboratory",
        "stays": {"path": "stays.csv", "id": "stay"},
        "outcome": {"column": "died", "positive": [1], "negative": [0]},
        "markers": {name: {"column": name, "unit": catalogue()[name].unit} for name in stays.columns.drop("died")},
        "analyses": ["models"],
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = timed(SEPSIMART, "run", write_study(folder), "--out", folder / "out")
        warehouse = Warehouse(folder / "out")
        warehouse.sql("select stay_id, fold from folds where repetition = 1").to_csv(folder / "folds.csv", index=False)
        (folder / "grids.json").write_text(Models().model_dump_json())
        theirs = timed(sys.executable, Path(__file__).with_name("models_script.py"), folder)
        expected = json.loads((folder / "aurocs.json").read_text())
        found = warehouse.sql("from holdout_performance").set_index("scorer")["auroc"][list(expected)]
        tenfold = timed(SEPSIMART, "run", write_study(folder, 10 * N_STAYS), "--out", folder / "tenfold")
    print(f"sepsimart: {ours}\nscript:    {theirs}\nsepsimart on ten times the stays: {tenfold}")
    print(f"{ours.seconds / theirs.seconds:.2f} of the script's time (target {TARGET}). Holdout AUROCs:")
    print(found.to_frame("sepsimart").assign(script=expected.values()).round(3))
    np.testing.assert_allclose(found, list(expected.values()), rtol=0, atol=MAX_AUROC_GAP)
