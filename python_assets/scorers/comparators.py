"""Scorers that learn no ranking: single markers, existing scores, and the bedside rules SIRS and qSOFA."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.energy import severity
from sepsimart.python_assets.scorers.scorer import Scorer, stack
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.verdicts import N_READINGS

# Each criterion is met outside its range. qSOFA's "22 or more" and "100 or less" include their ends.
BEDSIDE_RULES = {
    "SIRS": {"temperature": (36, 38), "heart_rate": (-np.inf, 90), "resp_rate": (-np.inf, 20), "leukocytes": (4, 12)},
    "qSOFA": {
        "resp_rate": (-np.inf, np.nextafter(22, 0)),
        "sbp": (np.nextafter(100, 101), np.inf),
        "gcs": (15, np.inf),
    },
}
# SIRS also counts a PaCO2 below 32 mmHg and over 10% band forms. Ours has the four inputs of the admission paper.
ALWAYS_PARTIAL = {"SIRS"}


@dataclass(frozen=True, kw_only=True)
class FixedScorer(Scorer[None]):
    """Its risk score is the sum of its terms, in the declared direction and never flipped."""

    @abstractmethod
    def inputs(self, cohort: Cohort) -> pd.DataFrame: ...

    @abstractmethod
    def terms(self, inputs: pd.DataFrame) -> pd.DataFrame: ...

    def fit(self, training: Cohort) -> None:
        return None

    def risk_score(self, fit: None, cohort: Cohort) -> Floats:
        terms = self.terms(self.inputs(cohort)).to_numpy(dtype=float)
        return np.where(np.isnan(terms).all(axis=1), np.nan, np.nansum(terms, axis=1))

    def n_parameters(self, fit: None) -> float:
        """The slope of the logistic map."""
        return 1

    def explanations(self, cohort: Cohort) -> pd.DataFrame:
        inputs = self.inputs(cohort)
        terms = self.terms(inputs)
        stays = cohort.stays[["stay_id"]].assign(scorer=self.name, level=None, is_imputed=False)
        return stack(
            stays.assign(term=term, contribution=terms[term], value=inputs[term])[terms[term].notna()]
            for term in terms.columns
        )


@dataclass(frozen=True, kw_only=True)
class SingleValue(FixedScorer):
    marker: Marker

    def inputs(self, cohort: Cohort) -> pd.DataFrame:
        return (cohort.markers if self.kind == "marker" else cohort.comparators)[[self.marker.name]]

    def terms(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(severity(inputs.to_numpy(), self.marker), inputs.index, inputs.columns)


@dataclass(frozen=True, kw_only=True)
class GivenProbability(SingleValue):
    """Judged as it stands: a logistic map would repair the very calibration that its owner wants measured."""

    def probability(self, decision: Decision, risk: Floats) -> Floats:
        # The risk score of a chance of survival is its negative.
        return 1 + risk if self.marker.direction == "low_is_bad" else risk

    def n_parameters(self, fit: None) -> float:
        return 0

    def describe(self, fit: None, decision: Decision) -> pd.DataFrame:
        return super().describe(fit, replace(decision, intercept=np.nan, slope=np.nan))


@dataclass(frozen=True, kw_only=True)
class BedsideRule(FixedScorer):
    """A point for each criterion met. An unmeasured one counts as not met; a stay with none measured is unscored."""

    rule: str

    def inputs(self, cohort: Cohort) -> pd.DataFrame:
        return cohort.markers[list(BEDSIDE_RULES[self.rule])]

    def terms(self, inputs: pd.DataFrame) -> pd.DataFrame:
        low, high = np.array(list(BEDSIDE_RULES[self.rule].values())).T
        return (inputs.lt(low) | inputs.gt(high)).astype(float).where(inputs.notna())


def fixed_scorers(study: Study, cohort: Cohort) -> Iterator[FixedScorer]:
    stays = study.analysis_set
    for marker in study.panel:
        yield SingleValue(
            name=f"marker:{marker.name}", label=marker.label, kind="marker", analysis_set=stays, marker=marker
        )
    for name, comparator in study.comparators.items():
        score = Marker(name, name, "", comparator.direction)
        recipe = GivenProbability if _is_probability(study, name, cohort.comparators[name]) else SingleValue
        yield recipe(name=f"comparator:{name}", label=name, kind="comparator", analysis_set=stays, marker=score)
    if study.counts_readings:
        count = Marker("n_readings", "Number of readings", "", "high_is_bad")
        yield SingleValue(name=N_READINGS, label=count.label, kind="comparator", analysis_set=stays, marker=count)
    for rule, criteria in BEDSIDE_RULES.items():
        if criteria.keys() <= {marker.name for marker in study.panel if marker.is_level} & study.markers.keys():
            label = _rule_label(rule, cohort)
            yield BedsideRule(name=rule.lower(), label=label, kind="comparator", analysis_set=stays, rule=rule)


def _is_probability(study: Study, name: str, values: "pd.Series[float]") -> bool:
    comparator = study.comparators[name]
    if comparator.probability is not None:
        return comparator.probability
    return comparator.direction == "high_is_bad" and bool(values.min() >= 0 and values.max() <= 1)


def _rule_label(rule: str, cohort: Cohort) -> str:
    """The rule's own name only where every stay that it scores has every input of its definition."""
    inputs = cohort.markers[list(BEDSIDE_RULES[rule])].dropna(how="all")
    return f"Partial {rule}" if rule in ALWAYS_PARTIAL or inputs.isna().any(axis=None) else rule
