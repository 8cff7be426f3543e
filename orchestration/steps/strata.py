"""The outcome by quintile, energy tier and tipping marker of the out-of-sample index."""

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.step import COHORT, Tables, step
from sepsimart.python_assets.index.strata import outcome_by_quintile, outcome_by_tier
from sepsimart.python_assets.index.taxonomy import tipping_taxonomy, tipping_test


@step(
    "Counting outcomes by stratum",
    reads=(*COHORT, "index_validation"),
    writes=("outcome_by_quintile", "outcome_by_tier", "tipping_taxonomy", "tipping_test"),
    analysis="index",
)
def stratify_outcomes(build: Build) -> Tables:
    index = build.read_by_stay("index_validation")
    if index.empty:
        return {}
    outcome, patients = build.cohort.outcome[index.index], build.cohort.patients[index.index]
    bei, tipping = index["bei"].to_numpy(dtype=float), index["tipping_marker"].tolist()
    return {
        "outcome_by_quintile": outcome_by_quintile(bei, outcome, patients),
        "outcome_by_tier": outcome_by_tier(index["energy_tier"].tolist(), bei, outcome, patients),
        "tipping_taxonomy": tipping_taxonomy(tipping, outcome, patients, list(build.cohort.markers.columns)),
        "tipping_test": tipping_test(tipping, outcome, patients, build.study.validation.seed),
    }
