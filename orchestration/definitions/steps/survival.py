"""Survival curves, log-rank tests and Cox regression."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, Tables, step
from sepsimart.python_assets.analyses.survival.cox import cox_regression
from sepsimart.python_assets.analyses.survival.follow_up import followed, survival_accounting
from sepsimart.python_assets.analyses.survival.strata import survival_by_stratum


@step(
    "Estimating survival",
    reads=(*COHORT, "index_scores", "index_validation"),
    writes=("survival_accounting", "survival_curves", "survival_strata", "survival_tests"),
    analysis="survival",
)
def estimate_survival(build: Build) -> Tables:
    horizon = build.study.outcome.horizon_days
    cohort, follow_up = followed(build.cohort, horizon)
    # A stay outside index_validation, such as a censored one, was never fitted on: its final tier is out of sample.
    # Of a frozen model's own release, the holdout counts only if nobody was censored: it has none of those who were.
    tiers = build.query(
        """
        select s.position, if(v.stay_id is null, f.energy_tier, v.energy_tier) as energy_tier
        from int_stays as s
        left join index_validation as v using (stay_id)
        left join index_scores as f using (stay_id)
        left join recognised_stays as r using (stay_id)
        where coalesce(r.is_external, true) and not (
            r.role is not distinct from 'holdout'
            and exists (
                from recognised_stays join stays using (stay_id) where role = 'unused' and outcome_status = 'censored'
            )
        )
        """
    ).set_index("position")["energy_tier"]
    return {
        "survival_accounting": survival_accounting(build.cohort.stays),
        **survival_by_stratum(follow_up, cohort.markers, tiers.reindex(cohort.stays.index), horizon),
    }


@step(
    "Fitting the Cox regression", reads=COHORT, writes=("cox_models", "cox_terms"), analysis="survival", only="fitting"
)
def fit_cox_regression(build: Build) -> Tables:
    cohort, follow_up = followed(build.cohort, build.study.outcome.horizon_days)
    return cox_regression(cohort, follow_up, build.study.validation.seed, build.progress)
