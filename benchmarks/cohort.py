"""A large synthetic cohort with the index paper's 17 markers as long readings, by default 50 to a stay."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from pyarrow.csv import write_csv

from sepsimart.python_assets.inputs.synthetic.demos import demo_template
from sepsimart.python_assets.inputs.synthetic.index_cohort import index_cohort
from sepsimart.python_assets.study_file import load_study

PANEL = load_study(demo_template("index")).panel
READINGS_PER_STAY = 50
SMALL, LARGE = 225, 300_000
OUTCOME = {"column": "status", "positive": ["dead"], "negative": ["alive"]}
_STAY_COLUMNS = ["stay", "status", "days", "age", "sex"]
_BATCH = 20_000


def write_cohort(
    folder: Path, n_stays: int, suffix: str = "parquet", n_each: int = READINGS_PER_STAY, **settings: object
) -> Path:
    """Returns the study file, which runs the index unless `settings` replace its keys."""
    folder.mkdir(parents=True)
    for number, first_id in enumerate(range(0, n_stays, _BATCH)):
        write_batch(folder, number, min(_BATCH, n_stays - first_id), suffix, n_each)
    study = {
        "name": "synthetic benchmark",
        "stays": {"path": "stays-*.parquet", "id": "stay"},
        "measurements": {
            "path": f"readings-*.{suffix}",
            "id": "stay",
            "code": "code",
            "value": "value",
            "hours": "hours",
        },
        "outcome": OUTCOME,
        "markers": {marker.name: {"codes": [marker.name], "unit": marker.unit} for marker in PANEL},
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study | settings))
    return folder / "study.yml"


def write_batch(
    folder: Path, number: int, n_stays: int, suffix: str = "parquet", n_each: int = READINGS_PER_STAY
) -> None:
    """A file of stays and one of their readings. The number is their seed, and keeps their ids apart from others'."""
    stays = index_cohort(n_stays, number)
    stays["stay"] = number * _BATCH + stays.index
    stays[_STAY_COLUMNS].to_parquet(folder / f"stays-{number:03d}.parquet", index=False)
    write = pq.write_table if suffix == "parquet" else write_csv
    write(_readings(stays, np.random.default_rng(number), n_each), folder / f"readings-{number:03d}.{suffix}")


def _readings(stays: pd.DataFrame, rng: np.random.Generator, n_each: int) -> pa.Table:
    names = [marker.name for marker in PANEL]
    typical = stays[names].apply(pd.to_numeric, errors="coerce").to_numpy()
    observed = np.argwhere(~np.isnan(typical))
    stay, marker = observed[np.sort(rng.integers(len(observed), size=len(stays) * n_each))].T
    low, high = np.array([marker.plausible for marker in PANEL]).T
    values = np.clip(typical[stay, marker] * rng.lognormal(0, 0.1, len(stay)), low[marker], high[marker])
    return pa.table(
        {
            "stay": stays["stay"].to_numpy()[stay],
            "code": pa.array(names).take(marker),
            "value": values.round(1),
            "hours": rng.uniform(0, 30, len(stay)).round(2),
        }
    )
