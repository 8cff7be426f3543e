"""DeLong's paired test between two runs on the same stays: a scenario and its study, or two releases."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.analyses.evaluation.comparisons import holm
from sepsimart.python_assets.stats.delong import Difference, delong_test
from sepsimart.python_assets.stats.sample import shortfall

SCORED = ["scorer", "validation"]
OTHER_OUTCOME = "not paired, since the outcome differs"
COUNTS = """
    select count(*) as n_stays, count(distinct patient_id) as n_patients, count(outcome) as n_outcome_known,
        count(*) filter (outcome = 1) as n_events
    from stays
"""
HEADLINE_SCORERS = """
    select scorer from scorers where kind in ('index', 'learner', 'comparator') or scorer = 'marker:sofa'
"""
PREDICTIONS = f"""
    select scorer, validation, stay_id, risk_score, probability from predictions join stays using (stay_id)
    where repetition = 1 and validation <> 'loo' and outcome is not null and scorer in ({HEADLINE_SCORERS})
"""


def shared_stays(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The stays whose outcome both know, from two frames like the table `stays`. `agrees`: it is the same."""
    # Censoring weights suit the cohort that they were learned on, so take those of the smaller, which is more alike.
    smaller, larger = sorted((side.dropna(subset="outcome").set_index("stay_id") for side in (first, second)), key=len)
    ids = smaller.index.intersection(larger.index).sort_values()
    smaller, larger = smaller.loc[ids], larger.loc[ids]
    # Where only one side maps the patients, that side has fewer of them.
    patients = min(smaller["patient_id"], larger["patient_id"], key=pd.Series.nunique)
    shared = smaller[["outcome", "weight"]].astype(float)
    return shared.assign(patient=pd.factorize(patients)[0], agrees=shared["outcome"] == larger["outcome"].astype(float))


def paired_tests(stays: pd.DataFrame, first: pd.DataFrame, second: pd.DataFrame, min_events: int) -> pd.DataFrame:
    """The second run's AUROC less the first's, for each scorer and validation that both have in their `PREDICTIONS`.

    Nothing is tested unless all of the `shared_stays` agree: leaving out those that do not would select on the outcome.
    """
    earlier = {key: rows for key, rows in first.groupby(SCORED)}  # noqa: C416, since dict() would ask it for `keys`

    def tests() -> Iterator[tuple[object, ...]]:
        for key, later in second.groupby(SCORED):
            if key in earlier:
                risks = (rows.set_index("stay_id")["risk_score"] for rows in (later, earlier[key]))
                both = stays.assign(**dict(zip("ab", risks, strict=True))) if len(stays) else stays.assign(a=0, b=0)
                yield *key, *_test(both.dropna(subset=["a", "b"]), min_events, bool(stays["agrees"].all()))

    return pd.DataFrame(tests(), columns=[*SCORED, *Difference._fields])


def _test(stays: pd.DataFrame, min_events: int, is_one_outcome: bool) -> Difference:
    n_stays, n_events = len(stays), int(stays["outcome"].sum())
    if not is_one_outcome:
        return Difference(0, 0, note=OTHER_OUTCOME)
    if note := shortfall(n_stays, n_events, min_events):
        return Difference(n_stays, n_events, note=f"{note} in common" if n_stays else "no stay was scored in both")
    return delong_test(*(stays[name].to_numpy() for name in ("a", "b", "outcome", "patient", "weight")))


def with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """Corrects each scorer's p-values for the number of runs that were tested against the first."""
    if tests.empty:
        return tests.assign(p_holm=[])
    tests = tests.reset_index(drop=True)
    return tests.assign(p_holm=tests.groupby(SCORED)["p_value"].transform(lambda p: holm(p.to_numpy(dtype=float))))
