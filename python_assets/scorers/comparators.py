"""Scorers that learn no ranking: single markers, existing scores, and the bedside rules SIRS and qSOFA."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.energy import severity
from sepsimart.python_assets.scorers.scorer import Kind, Scorer
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.catalogue import Direction, Marker
from sepsimart.python_assets.study.frozen import Strict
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


@dataclass
class FixedScorer(Scorer[None]):
    """Its risk score is the sum of its measured terms, in the declared direction and never flipped."""

    name: str = ""
    label: str = ""
    kind: Kind = "comparator"
    source: Literal["markers", "comparators"] = "markers"
    terms: Mapping[str, Callable[[Floats], Floats]] = field(default_factory=dict)
    """By column of the source, what its values add to the score."""
    given_probability: Direction | None = None
    """Its direction, where it is a probability. That is evaluated as given: a logistic map would hide its faults."""

    data_schema = Strict

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> Iterator["FixedScorer"]:
        for marker in study.panel:
            yield cls(f"marker:{marker.name}", marker.label, "marker", "markers", _single_term(marker))
        for name, comparator in study.comparators.items():
            given = comparator.direction if _is_probability(study, name, cohort.comparators[name]) else None
            term = _single_term(Marker(name, name, "", comparator.direction))
            yield cls(f"comparator:{name}", name, "comparator", "comparators", term, given)
        if study.counts_readings:
            count = Marker("n_readings", "Number of readings", "", "high_is_bad")
            yield cls(N_READINGS, count.label, "comparator", "comparators", _single_term(count))
        for rule, criteria in BEDSIDE_RULES.items():
            if criteria.keys() <= {marker.name for marker in study.panel if marker.is_level} & study.markers.keys():
                points = {name: partial(_point_if_outside, *ends) for name, ends in criteria.items()}
                yield cls(rule.lower(), _rule_label(rule, cohort), "comparator", "markers", points)

    def risk_score(self, state: None, stays: Cohort) -> Floats:
        terms = self.explain(state, stays).to_numpy(dtype=float)
        return np.where(np.isnan(terms).all(axis=1), np.nan, np.nansum(terms, axis=1))

    def explain(self, state: None, stays: Cohort) -> pd.DataFrame:
        values = getattr(stays, self.source)
        return pd.DataFrame({name: term(values[name].to_numpy()) for name, term in self.terms.items()}, values.index)

    def term_values(self, state: None, stays: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
        return getattr(stays, self.source), stays.markers[[]]

    def decide(self, state: None, stays: Cohort) -> Decision:
        decision = super().decide(state, stays)
        return replace(decision, intercept=np.nan, slope=np.nan) if self.given_probability else decision

    def probability(self, decision: Decision, risk: Floats) -> Floats:
        if not self.given_probability:
            return decision.probability(risk)
        # The risk score of a chance of survival is its negative.
        return 1 + risk if self.given_probability == "low_is_bad" else risk

    def n_parameters(self, state: None) -> float:
        """The slope of the logistic map, where there is one."""
        return 0 if self.given_probability else 1


def _single_term(marker: Marker) -> dict[str, Callable[[Floats], Floats]]:
    return {marker.name: partial(severity, marker=marker)}


def _point_if_outside(low: float, high: float, values: Floats) -> Floats:
    return np.where(np.isnan(values), np.nan, (values < low) | (values > high))


def _is_probability(study: Study, name: str, values: "pd.Series[float]") -> bool:
    comparator = study.comparators[name]
    if comparator.probability is not None:
        return comparator.probability
    return comparator.direction == "high_is_bad" and bool(values.min() >= 0 and values.max() <= 1)


def _rule_label(rule: str, cohort: Cohort) -> str:
    """The rule's own name only where every stay that it scores has every input of its definition."""
    inputs = cohort.markers[list(BEDSIDE_RULES[rule])].dropna(how="all")
    return f"Partial {rule}" if rule in ALWAYS_PARTIAL or inputs.isna().any(axis=None) else rule
