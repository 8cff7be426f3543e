"""The robustness tables as a run publishes them."""


def test_every_variant_that_ran_is_evaluated_on_its_own_stays(demo):
    variants = demo.sql(
        """
        select v.variant, v.n_stays, m.n_stays as n_evaluated, m.estimate
        from robustness_variants as v
        left join metrics as m
            on m.scorer = v.scorer and m.metric = 'auroc'
            and m.validation = if(v.variant = 'leave_one_out', 'loo', 'cv')
        where v.scorer is not null
        """
    ).set_index("variant")
    assert {"imputed", "percentile", "without:lactate", "leave_one_out"} <= set(variants.index)
    assert (variants["n_stays"] == variants["n_evaluated"]).all()
    assert (variants["estimate"] > 0.5).all()


def test_twenty_imputations_are_compared_with_the_index(demo):
    stability = demo.sql("from robustness_stability where variant = 'imputed' order by imputation")
    assert stability["imputation"].tolist() == list(range(1, 21))
    assert (stability["n_stays"] == len(demo.sql("from index_validation"))).all()


def test_missing_counts_agree_with_the_published_values(demo):
    counted = demo.sql("select marker, count(*) from marker_values join index_validation using (stay_id) group by 1")
    reported = demo.sql("select marker, n_stays - n_missing from missingness_tests")
    assert dict(reported.to_numpy()) == dict(counted.to_numpy())


def test_a_small_cohort_lists_no_sample(demo):
    assert demo.sql("from sample_accounting where analysis_set like '%sample'").empty
