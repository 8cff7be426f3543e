"""The published tables of the synthetic demo, against what anyone can recompute from the warehouse."""

import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, f1_score, roc_auc_score


def test_metrics_follow_from_the_predictions(demo):
    metrics = demo.sql("from metrics where estimate is not null").set_index(["scorer", "validation", "metric"])
    predictions = demo.sql("from predictions join stays using (stay_id)")
    for (scorer, validation), rows in predictions.query("scorer in ('bei', 'marker:gcs')").groupby(
        ["scorer", "validation"]
    ):
        outcome = rows["outcome"].astype(int)
        expected = {
            "auroc": roc_auc_score(outcome, rows["risk_score"]),
            "auprc": average_precision_score(outcome, rows["risk_score"]),
            "f1": f1_score(outcome, rows["alert"].astype(int)),
            "brier": brier_score_loss(outcome, rows["probability"]),
        }
        found = {name: metrics["estimate"][scorer, validation, name] for name in expected}
        assert found == pytest.approx(expected)
    assert set(metrics.index.get_level_values("scorer")) == set(demo.sql("from scorers")["scorer"])


def test_the_index_is_compared_with_every_marker(demo):
    compared = demo.sql("from comparisons where scorer_a = 'bei' and family = 'against_markers' and p_holm >= p_value")
    assert set(compared["scorer_b"]) == set(demo.sql("from scorers where kind = 'marker'")["scorer"])


@pytest.mark.parametrize(
    ("table", "value"),
    [
        ("metrics", "estimate"),
        ("subgroup_metrics", "estimate"),
        ("comparisons", "p_holm"),
        ("subgroup_comparisons", "p_holm"),
        ("sample_sizes", "required_stays"),
        ("baseline_tests", "p_value"),
        ("tipping_taxonomy", "event_rate"),
        ("kinetics", "p_value"),
    ],
)
def test_a_value_is_a_number_or_null_with_a_note(demo, table, value):
    assert len(demo.sql(f"from {table} where {value} is not null")) > 0
    assert demo.sql(f"from {table} where not isfinite({value}) or ({value} is null and note is null)").empty


def test_those_without_a_later_value_are_counted_as_sql_counts_them(demo):
    expected = demo.sql(
        """
        select count(*) as n_missing, count(*) filter (outcome = 1 and follow_up_days < 5) as n_event_before
        from stays anti join later_values using (stay_id)
        """
    )
    assert demo.sql("select n_missing, n_event_before from kinetics_missing where marker is null").equals(expected)
