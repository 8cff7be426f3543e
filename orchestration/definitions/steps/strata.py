"""The outcome by quintile, energy tier and tipping marker of the out-of-sample index."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import COHORT, Tables, step
from sepsimart.python_assets.analyses.index.strata import outcome_by_quintile, outcome_by_tier
from sepsimart.python_assets.analyses.index.taxonomy import tipping_taxonomy, tipping_test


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
    stays = build.cohort.take(index.index.to_numpy())
    outcomes = stays.outcome, stays.patients, stays.weights
    bei, tipping = index["bei"].to_numpy(dtype=float), index["tipping_marker"].tolist()
    return {
        "outcome_by_quintile": outcome_by_quintile(bei, *outcomes),
        "outcome_by_tier": outcome_by_tier(index["energy_tier"].tolist(), bei, *outcomes),
        "tipping_taxonomy": tipping_taxonomy(tipping, *outcomes, list(build.cohort.markers.columns)),
        "tipping_test": tipping_test(tipping, *outcomes, build.study.validation.seed),
    }
