"""The admission demo, with small grids and the index beside it, run as a user would."""

import numpy as np
import pandas as pd
import pytest
import yaml

from sepsimart import Warehouse
from sepsimart.python_assets.analyses.scoring.steps import fit_scorers
from sepsimart.python_assets.arrays import silent
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from sepsimart.python_assets.learners.scoring import score_models
from sepsimart.python_assets.warehouse.tables import published_tables
from tests.learners.admission import LEARNERS, TINY
from tests.support.studies import reopened, step_of


def write_small_demo(folder):
    file = write_demo("admission", folder)
    study = yaml.safe_load(file.read_text())
    study["analyses"].append("index")
    study["validation"] |= {"bootstrap": 20, "folds": 3}
    study["models"] |= TINY | {"sensitivity": "all_predictors"}
    file.write_text(yaml.safe_dump(study))
    return file


@pytest.fixture(scope="module")
def out(run_once):
    return run_once("admission-demo", write_small_demo)


def test_every_table_of_the_analysis_is_filled(out):
    tables = [table.name for table in published_tables() if table.topic == "models"]
    assert len(tables) == 15
    assert [table for table in tables if Warehouse(out).sql(f"from {table} limit 1").empty] == []


def test_the_papers_tables_hold_the_learners_beside_the_comparators_and_the_index(out):
    warehouse = Warehouse(out)
    performance = warehouse.sql("from holdout_performance").set_index("scorer")
    assert {*LEARNERS, "biomarker_only", "sirs", "marker:crp", "bei", "ebm:all_predictors"} <= set(performance.index)
    assert (performance.loc[LEARNERS, "auroc"] > performance.loc["sirs", "auroc"]).all()
    assert performance.loc["ebm", ["n_stays", "n_events"]].tolist() == [472, 168]
    brier = warehouse.sql("select estimate, ci_low, ci_high from metrics where scorer = 'ebm' and metric = 'brier'")
    assert [performance.loc["ebm", ["brier", "brier_ci_low", "brier_ci_high"]].tolist()] == brier.to_numpy().tolist()
    tuning = warehouse.sql("from model_tuning where kind = 'learner'").set_index("scorer")
    assert tuning.loc[LEARNERS, "grid_points"].tolist() == [2, 1, 2, 2]
    assert set(warehouse.sql("from model_importance")["n_stays"]) == {472}


def test_the_published_parameters_alone_repeat_the_published_scores(out, tmp_path):
    warehouse = Warehouse(out)
    with reopened(out.parent / "input" / "study.yml", out, tmp_path) as build:
        cohort = build.cohort.take(np.arange(0, 1572, 7))
    nobody = np.zeros(len(cohort), dtype=bool)
    parameters, imputers = warehouse.sql("from model_parameters"), warehouse.sql("from model_imputers")
    scores = score_models(parameters, imputers, cohort, in_sample=nobody, judged=nobody, validation="external").scores
    both = scores.merge(warehouse.sql("from scores"), on=["scorer", "stay_id"])
    assert len(both) == 5 * len(cohort)
    assert both["risk_score_x"].equals(both["risk_score_y"])


def test_scoring_in_parts_gives_the_same_tables(out, tmp_path, monkeypatch):
    monkeypatch.setattr("sepsimart.python_assets.scorers.tables.STAYS_PER_PART", 1000)
    with reopened(out.parent / "input" / "study.yml", out, tmp_path) as build:
        step = step_of(build.study, fit_scorers)
        tables = step.writes
        whole = [build.query(f"from {table} order by all") for table in tables]
        build.connection.execute("".join(f"delete from {table};" for table in tables))
        build.run(step, progress=silent)
        for table, expected in zip(tables, whole, strict=True):
            pd.testing.assert_frame_equal(build.query(f"from {table} order by all"), expected, rtol=1e-12)
