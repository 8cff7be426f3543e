"""The shareable form of the scenarios.

Two scenarios that differ by a few patients could be subtracted, and so could the study less two parts of it. So they
are taken in order, and one is hidden if it would single out under 10 patients together with those before it.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.linalg import orth

from sepsimart.python_assets.analyses.evaluation.sharing import performance
from sepsimart.python_assets.analyses.long_tables import where
from sepsimart.python_assets.analyses.scenarios.pairing import OTHER_OUTCOME, SCORED
from sepsimart.python_assets.study.scenarios import MAIN
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule
from sepsimart.python_assets.suppression.counts import MIN_COUNT, SUPPRESSED, shared_count, shared_part
from sepsimart.python_assets.suppression.source import Source

TOO_CLOSE = f"suppressed: beside other results it may single out fewer than {MIN_COUNT} patients"
_KEYS = ["scenario", *SCORED]
# The others are rates, whose shareable form is counted again from alerts, or tests that are not shared.
_METRICS = ("auroc", "auprc", "brier", "calibration_slope", "calibration_intercept", "calibration_in_the_large")
# Each stay as one hash for each way in which two scenarios can be subtracted. 0 means that it does not count.
_STAYS = """
    scenario, hash(patient_id) as patient, hash(stay_id) as stay, outcome::double as outcome,
    hash(stay_id, outcome) as with_outcome, if(outcome is null, 0, hash(stay_id, outcome))::ubigint as known,
    hash(stay_id, outcome, values_digest) as with_values
"""
_OF_COHORTS = ("stay", "with_outcome", "known", "with_values")
_OF_SCORES = ("with_values", "with_score")
Sets = Mapping[str, pd.DataFrame]
"""The stays of each scenario, the study's own first."""


def singles_out(sets: Sequence[pd.DataFrame], view: str) -> bool:
    """Whether some sum or difference of the sets could leave only 1 to 9 patients. `view` tells their stays apart.

    Such a combination gives those patients a total leverage of at least 1 in the matrix of which set has which stay.
    """
    rows = pd.concat([stays[["patient", view]].assign(number=number) for number, stays in enumerate(sets)])
    rows = rows[rows[view] != 0]
    if rows.empty:
        return False
    units, _ = pd.factorize(rows[view])
    has_unit, patients = np.zeros((units.max() + 1, len(sets))), np.zeros(units.max() + 1, dtype=int)
    has_unit[units, rows["number"]], patients[units] = 1, pd.factorize(rows["patient"])[0]
    leverage = np.bincount(patients, np.sum(orth(has_unit) ** 2, axis=1))
    return bool(np.sort(leverage)[1 - MIN_COUNT :].sum() > 1 - 1e-9)


def _far_apart(sets: Sets, views: Iterable[str]) -> list[str]:
    shown: list[str] = []
    for name in sets:
        if name == MAIN or not any(singles_out([sets[each] for each in (*shown, name)], view) for view in views):
            shown.append(name)
    return shown


def _cohorts(source: Source) -> Sets:
    """The stays of the scenarios that may be shown."""
    stays = pd.DataFrame(source.tables("scenario_stays").project(_STAYS).df())
    names = source.read("scenarios").sort_values("scenario_order")["scenario"]
    sets = {name: own for name in names if len(own := stays[stays["scenario"] == name])}
    # The subgroups' results are shared too.
    for levels in source.once(performance.subgroup_levels).values():
        for _, level in sets[MAIN].groupby(levels.reindex(sets[MAIN]["stay"]).to_numpy()):
            if level["patient"].nunique() >= MIN_COUNT:
                sets = {
                    name: own for name, own in sets.items() if name == MAIN or not singles_out([level, own], "stay")
                }
    return {name: sets[name] for name in _far_apart(sets, _OF_COHORTS)}


def _scored(source: Source, scorer: str, validation: str) -> Sets:
    """The stays on which a scorer was evaluated, for the scenarios in which its results may be shown."""
    rows = where(source.tables("scenario_predictions"), scorer=scorer, validation=validation)
    scores = rows.project("scenario, hash(stay_id) as stay, risk_score, hash(stay_id, risk_score) as score").df()
    sets = {name: stays.merge(scores) for name, stays in source.once(_cohorts).items()}
    sets = {name: stays.assign(with_score=stays["known"] ^ stays["score"]) for name, stays in sets.items()}
    sets = {name: stays for name, stays in sets.items() if name == MAIN or _is_enough(stays, scorer, source)}
    return {name: sets[name] for name in _far_apart(sets, _OF_SCORES)}


def _is_enough(stays: pd.DataFrame, scorer: str, source: Source) -> bool:
    """The usual rules count on the study's own cohort, and a scenario's can be another."""
    scores = stays["risk_score"]
    groups = (stays["outcome"] == 1, stays["outcome"] == 0, scores != scores.mode().max())
    is_binary_only_here = scores.nunique() <= 2 and not source.is_variable("is_binary", pd.Series([scorer])).any()
    return min(stays.loc[group, "patient"].nunique() for group in groups) >= MIN_COUNT and not is_binary_only_here


def _shown(source: Source) -> dict[str, set[tuple[str, str, str]]]:
    """By table, the scenarios, scorers and validations whose rows may be shown."""
    shown: dict[str, set[tuple[str, str, str]]] = {"metrics": set(), "comparisons": set()}
    for scorer, validation in source.tables("scenario_predictions").project("scorer, validation").distinct().fetchall():
        sets = _scored(source, scorer, validation)
        # A test gives both AUROCs on the stays in common, which are one more set beside the two whole ones.
        common = {name: stays[stays["stay"].isin(sets[MAIN]["stay"])] for name, stays in sets.items()}
        tested = {
            name: stays
            for name, stays in common.items()
            if name == MAIN or (_is_enough(stays, scorer, source) and not singles_out([sets[name], stays], "stay"))
        }
        shown["metrics"] |= {(name, scorer, validation) for name in sets}
        shown["comparisons"] |= {(name, scorer, validation) for name in _far_apart(tested, ["stay"])}
    return shown


def _is_shown(table: str, rows: pd.DataFrame, source: Source) -> "pd.Series[bool]":
    return pd.Series(pd.MultiIndex.from_frame(rows[_KEYS]).isin(source.once(_shown)[table]), rows.index)


def _without_numbers(shared: pd.DataFrame, is_shown: "pd.Series[bool]") -> pd.DataFrame:
    names = shared.columns.intersection([*_KEYS, "metric"])
    hidden = shared.loc[~is_shown, names].assign(note=SUPPRESSED)
    return pd.concat([shared[is_shown], hidden]).sort_index()


def scenarios(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out why a scenario was blocked, since a gate's message has exact counts."""
    cohorts, shared = source.once(_cohorts), rows[["scenario", "scenario_order", "changes", "status"]]
    counted = rows[rows["scenario"].isin(cohorts)]

    def has_enough(*outcomes: float) -> list[bool]:
        patients = (cohorts[name]["patient"][cohorts[name]["outcome"].isin(outcomes)] for name in counted["scenario"])
        return [own.nunique() >= MIN_COUNT for own in patients]

    counts = counted[[]].assign(
        n_stays=shared_count(counted["n_stays"], counted["n_patients"] >= MIN_COUNT),
        n_patients=shared_count(counted["n_patients"], counted["n_patients"] >= MIN_COUNT),
        n_outcome_known=shared_count(counted["n_outcome_known"], has_enough(0, 1)),
        n_events=shared_part(counted["n_events"], counted["n_outcome_known"], has_enough(1)),
    )
    is_too_close = (rows["status"] == "estimated") & ~rows["scenario"].isin(cohorts)
    return shared.join(counts).assign(note=pd.Series(TOO_CLOSE, rows.index, dtype=object).where(is_too_close))


def scenario_metrics(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out the scorers that `scenario_predictions` lacks, whose stays cannot be compared."""
    scorers = [name for (name,) in source.tables("scenario_predictions").project("scorer").distinct().fetchall()]
    rows = rows[rows["metric"].isin(_METRICS) & rows["scorer"].isin(scorers) & (rows["validation"] != "loo")]
    shared = performance.metrics("scenario_metrics", " ".join(_KEYS), rows, source)
    return _without_numbers(shared, _is_shown("metrics", rows, source))


def scenario_comparisons(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    areas = "auroc_a auroc_b auroc_difference ci_low ci_high"
    shared = Columns(" ".join([*_KEYS, "note"]), WITH_EVENTS, areas=areas, p_values="p_value p_holm")(rows, source)
    is_untested = (rows["note"] == OTHER_OUTCOME) & rows["scenario"].isin(source.once(_cohorts))
    return _without_numbers(shared, _is_shown("comparisons", rows, source) | is_untested)


RULES: dict[str, Rule] = {
    "scenarios": scenarios,
    "scenario_metrics": scenario_metrics,
    "scenario_comparisons": scenario_comparisons,
}
