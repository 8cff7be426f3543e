"""The course score against the index study for time, and against LightGBM on the same summaries for accuracy.

BENCHMARK_STUDY names a study file with `analyses: [course]` and absolute paths, in place of 8,000 synthetic stays.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import lightgbm
import numpy as np
import pandas as pd
import yaml

import sepsimart
from benchmarks.cohort import write_cohort
from benchmarks.timing import SEPSIMART, timed
from sepsimart.python_assets.scorers.course.by_hour import readings_of
from sepsimart.python_assets.scorers.course.model import CourseModel
from sepsimart.python_assets.scorers.course.summaries import summarise

TARGET_RATIO = 4
N_TREES = 400
BOOSTER = {
    **{"objective": "binary", "learning_rate": 0.025, "num_leaves": 12, "min_data_in_leaf": 30, "lambda_l2": 10},
    **{"feature_fraction": 0.2, "bagging_fraction": 0.8, "bagging_freq": 1, "max_bin": 63},
    **{"num_threads": 1, "verbose": -1},
}


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        study = Path(os.environ.get("BENCHMARK_STUDY") or write_cohort(folder / "cohort", 8000, analyses=["course"]))
        of_index = (folder if "BENCHMARK_STUDY" in os.environ else study.parent) / "index.yml"
        of_index.write_text(
            yaml.safe_dump(yaml.safe_load(study.read_text()) | {"analyses": ["index"], "validation": {}})
        )
        index, course = (timed(SEPSIMART, "run", file, "--out", folder / file.stem) for file in (of_index, study))
        print(f"index: {index}\ncourse: {course}, {course.seconds / index.seconds:.1f} times (target {TARGET_RATIO})")
        against_lightgbm(folder / study.stem / "warehouse.duckdb")


def against_lightgbm(file: Path) -> None:
    """On the holdout where there is one, and else on the same folds: at a quarter, a half and the end of the window."""
    warehouse = duckdb.connect(file, read_only=True)

    def query(sql: str, parameters: object = ()) -> pd.DataFrame:
        return warehouse.execute(sql, parameters).df()

    model = CourseModel.model_validate_json(query("select state from course_states where fold = 0")["state"][0])
    for fit in model.fits[-3:]:
        stays = query(
            """
            select stay_id, outcome::double as outcome, coalesce(fold, 0) as fold, probability as course
            from course_hours join trajectories using (stay_id, hour)
            left join (from folds where repetition = 1) using (stay_id)
            where scorer = 'course' and hour = ? and outcome is not null order by stay_id
            """,
            [fit.hour],
        )
        readings = readings_of(query, stays["stay_id"].tolist(), model.start)
        summaries = summarise(
            readings, model.variables, np.arange(len(stays)), np.full(len(stays), fit.hour), model.start
        )
        columns = (summaries[curve.variable][curve.summary] for curve in fit.curves)
        inputs = pd.get_dummies(pd.DataFrame(dict(enumerate(columns)))).to_numpy(dtype=float)
        for fold in [0] if (stays["fold"] == 0).any() else stays["fold"].unique():
            seen = (stays["fold"] != fold).to_numpy()
            booster = lightgbm.train(BOOSTER, lightgbm.Dataset(inputs[seen], stays["outcome"][seen]), N_TREES)
            stays.loc[~seen, "lightgbm"] = np.asarray(booster.predict(inputs[~seen]))
        judged = stays.dropna(subset="lightgbm")
        for name in ("course", "lightgbm"):
            found = sepsimart.evaluate(judged["outcome"], judged[name]).metrics.set_index("metric")["estimate"]
            print(f"hour {fit.hour}, {name}: AUROC {found['auroc']:.4f}, slope {found['calibration_slope']:.2f}")
