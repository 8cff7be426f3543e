import numpy as np
import pytest

import sepsimart
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.python_assets.scorers.shaped.model import ShapedModel
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.gates import run_check

CHECK = "sql_shaped_index_equals_numpy"


def test_the_published_tables_alone_give_the_published_scores(demo):
    model = ShapedModel(
        curves=demo.sql("from shaped_curves order by marker, knot"), **demo.sql("from shaped_model").iloc[0]
    )
    markers = demo.sql("from marker_values").pivot(index="stay_id", columns="marker", values="value")
    scores = demo.sql("from scores where scorer = 'bei_shaped'").set_index("stay_id")["risk_score"]
    np.testing.assert_allclose(scores.reindex(markers.index), model.log_odds(markers), rtol=0, atol=1e-12)
    assert len(scores) == demo.sql("select n_stays from sample_accounting where analysis_set = 'scored'").iloc[0, 0]


def test_each_stay_has_a_term_per_marker_and_a_baseline(demo):
    terms = demo.sql("from explanations where scorer = 'bei_shaped'")
    expected = tuple(sorted([*demo.sql("from markers")["marker"], "baseline"]))
    assert {tuple(sorted(stay)) for _, stay in terms.groupby("stay_id")["term"]} == {expected}
    assert set(terms.query("term != 'baseline' and value.isna()")["contribution"]) == {0}


@pytest.mark.parametrize(
    "damage",
    [
        "update scores set risk_score = risk_score + 1e-6 where scorer = 'bei_shaped' and in_sample",
        "delete from scores where scorer = 'bei_shaped' and stay_id = (select min(stay_id) from scores)",
    ],
)
def test_the_gate_blocks_where_sql_and_numpy_differ(demo_build, damage):
    assert run_check(RESULT_GATE, CHECK, demo_build).error is None
    demo_build.connection.execute(damage)
    assert run_check(RESULT_GATE, CHECK, demo_build).error is not None


def cv_metric(warehouse, scorer, metric):
    query = "select estimate from metrics where validation = 'cv' and scorer = ? and metric = ?"
    return warehouse.sql(query, [scorer, metric]).iloc[0, 0]


@needs_real_cohorts
@pytest.mark.slow
def test_it_is_sharp_and_calibrated_on_a_large_real_cohort(real_study):
    warehouse = real_study("physionet2012")
    assert cv_metric(warehouse, "bei_shaped", "auroc") >= 0.745
    assert 0.9 <= cv_metric(warehouse, "bei_shaped", "calibration_slope") <= 1.1


@needs_real_cohorts
@pytest.mark.slow
def test_it_keeps_up_with_the_index_on_a_small_real_cohort(tmp_path):
    study = (SHARED / "studies" / "blantyre.yml").read_text().replace("../data", str(SHARED / "data"))
    (tmp_path / "study.yml").write_text(study + "validation: {repetitions: 5}\n")
    warehouse = sepsimart.run(tmp_path / "study.yml", tmp_path / "out")
    assert cv_metric(warehouse, "bei_shaped", "auroc") >= cv_metric(warehouse, "bei", "auroc") - 0.02
