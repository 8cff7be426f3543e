"""The survival tables as a run publishes them."""

import numpy as np
import pytest
import yaml

from sepsimart import Warehouse
from sepsimart.python_assets.analyses.survival.steps import estimate_survival, fit_cox_regression
from sepsimart.python_assets.arrays import silent
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.studies import reopened


def test_every_stay_is_accounted_for(demo):
    counts = demo.sql("from survival_accounting").set_index("disposition")["n_stays"]
    assert counts.sum() == len(demo.sql("from stays"))
    overall = demo.sql("from survival_strata where variable = 'overall'").iloc[0]
    main = demo.sql("from cox_models where model = 'all_stays'").iloc[0]
    assert overall["n_stays"] == main["n_stays"] == counts["analysed"]
    assert overall["n_events"] == main["n_events"] == len(demo.sql("from stays where outcome = 1"))


def test_tiers_are_out_of_sample_and_include_stays_that_were_never_fitted_on(demo_build):
    demo_build.connection.execute(
        """
        update index_scores set energy_tier = 'sufficient';
        update index_validation set energy_tier = 'very_low';
        delete from index_validation where stay_id in (select stay_id from index_validation order by 1 limit 7);
        """
    )
    tables = map(demo_build.relation, ("index_scores", "index_validation", "recognised_stays"))
    strata = estimate_survival(demo_build.study, demo_build.cohort, *tables)["survival_strata"]
    counts = strata[strata["variable"] == "energy_tier"].set_index("stratum")["n_stays"]
    assert counts["very_low"] == demo_build.count("index_validation")
    assert counts.sum() == strata["n_stays"].iloc[0]


def blantyre_study(folder, markers):
    study = yaml.safe_load((SHARED / "studies" / "blantyre.yml").read_text())
    study["stays"]["path"] = str(SHARED / "studies" / study["stays"]["path"])
    study["markers"] = {name: study["markers"][name] for name in markers}
    del study["analyses"], study["covariates"]["sex"]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"


# From R's survival package: survfit with conf.type = "log-log", survdiff by gcs < 15, and coxph, censored at day 90.
@needs_real_cohorts
def test_a_real_cohort_matches_r(run_once, tmp_path):
    out = run_once("blantyre-survival", lambda folder: blantyre_study(folder, ["lactate", "urea", "gcs"]))
    warehouse = Warehouse(out)
    curve = warehouse.sql("from survival_curves where variable = 'overall' and day in (28, 90) order by day")
    expected = [[0.820392721785, 0.763339599974, 0.864908959381], [0.764979192213, 0.703302093198, 0.815526449608]]
    np.testing.assert_allclose(curve[["survival", "ci_low", "ci_high"]], expected, atol=1e-9)
    test = warehouse.sql("select chi_square, p_value from survival_tests where variable = 'marker:gcs'")
    np.testing.assert_allclose(test, [[5.47768084082, 0.0192607966647]], atol=1e-9)

    with reopened(blantyre_study(tmp_path, ["lactate", "urea"]), out, tmp_path) as build:
        terms = fit_cox_regression(build.study, build.cohort, silent)["cox_terms"].query("model == 'complete_cases'")
    assert terms["n_observed"].tolist() == [219] * 3
    assert terms["coefficient"].tolist() == pytest.approx([0.1626688761, 0.0318578336, 0.0243388751], abs=1e-7)
