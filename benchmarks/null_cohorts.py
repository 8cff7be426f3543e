"""How often "better than chance" is claimed on synthetic cohorts of pure noise."""

import sys

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.evaluation.chance import beats_chance
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import draw_design
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, EqualIndex
from sepsimart.python_assets.scorers.shaped.scorer import ShapedIndex
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.stats.delong import delong_interval
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.settings import Validation

N_COHORTS, N_MARKERS = 200, 6


def synthetic_cohort(seed: int, n_stays: int = 100, n_events: int = 15, shift: float = 0) -> Cohort:
    rng, outcome = np.random.default_rng(seed), (np.arange(n_stays) < n_events).astype(float)
    markers = pd.DataFrame({f"m{n}": np.exp(rng.normal(shift * outcome)) for n in range(N_MARKERS)})
    stays = pd.DataFrame({"stay_id": markers.index, "patient": markers.index, "outcome": outcome, "weight": 1.0})
    panel = tuple(Marker(name, name, "", "high_is_bad") for name in markers)
    return Cohort(panel, stays, markers, stays[[]], stays[[]], stays[[]].assign(index=True))


def out_of_fold_verdict(cohort: Cohort, seed: int) -> pd.DataFrame:
    scorers, design = [EntropyIndex(), EqualIndex(), ShapedIndex()], draw_design(cohort, "index", Validation(), None)
    risks = pd.DataFrame({s.name: validate(s, cohort, design).predictions["risk_score"].sort_index() for s in scorers})
    intervals = [delong_interval(risks[name].to_numpy(), cohort.outcome) for name in risks]
    tests = beats_chance(cohort, risks, seed, design.folds[0], scorers)
    return tests.assign(interval_is_above=[interval.ci_low > 0.5 for interval in intervals])


def main(n_events: int = 15) -> None:
    verdicts = [
        out_of_fold_verdict(synthetic_cohort(seed, n_events * 20 // 3, n_events), seed) for seed in range(N_COHORTS)
    ]
    for column, what in (("beats_chance", "beats chance"), ("interval_is_above", "has an interval above 0.5")):
        n_claims = sum(verdict[column].any() for verdict in verdicts)
        print(f"With {n_events} events, some index {what} in {n_claims} of {N_COHORTS} null cohorts.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
