import pytest


def test_every_baseline_is_evaluated(demo):
    models = demo.sql(
        """
        select role, fold_auroc_mean, loo_auroc, cv.estimate as pooled, loo.estimate as left_out
        from baseline_models
        left join (from metrics where metric = 'auroc' and validation = 'cv') as cv using (scorer)
        left join (from metrics where metric = 'auroc' and validation = 'loo') as loo using (scorer)
        """
    )
    assert set(models["role"]) == {"classifier", "signature", "ablation"}
    assert models["pooled"].to_numpy() == pytest.approx(models["fold_auroc_mean"].to_numpy(), abs=0.06)
    signatures = models.query("role == 'signature'")
    assert signatures["left_out"].to_numpy() == pytest.approx(signatures["loo_auroc"].to_numpy())


def test_the_bands_agree_with_a_count_in_sql(demo):
    counted = demo.sql(
        """
        select count(*), sum(outcome)
        from marker_values join stays using (stay_id) join index_validation using (stay_id)
        where marker = 'gcs' group by value > 12, value > 14 order by min(value)
        """
    )
    bands = demo.sql("select n_stays, n_events from cut_point_bands where marker = 'gcs' order by band")
    assert bands.values.tolist() == counted.values.tolist()


def test_the_pair_and_every_markers_importance_are_published(demo):
    assert demo.sql("from marker_pairs where auroc_together is not null")["marker_a"].tolist() == ["sil1r2"]
    assert set(demo.sql("from baseline_importance")["marker"]) == set(demo.sql("from markers")["marker"])
