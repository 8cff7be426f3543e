"""The contract that everything which ranks stays follows: the indices, the learners, the comparators and a user's."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, cast

import pandas as pd
from pydantic import BaseModel

from sepsimart.python_assets.arrays import Flags, Floats, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.decision import Decision, fit_decision
from sepsimart.python_assets.study.schema import Study

if TYPE_CHECKING:
    from sepsimart.python_assets.scorers.validation import Validated

Kind = Literal["index", "learner", "baseline", "comparator", "marker", "twin"]
State = TypeVar("State")
UNEXPLAINED = "unexplained"
"""The only term of a scorer that has no `explain` of its own."""


class Scorer(ABC, Generic[State]):
    """Anything that ranks stays by their risk. Only `risk_score` is required.

    `fit` returns what it learned, which is called the state, and the other methods are given that state back.

    `stays` holds data frames with a row per stay, NaN where a value is missing: `stays.markers` in canonical units,
    `stays.covariates`, `stays.predictors` (the two together) and `stays.comparators`. In `fit` there are also arrays:
    `stays.outcome` (1 or 0), `stays.weights` (for censoring) and `stays.patients` (equal for one patient's stays).
    """

    label: str = ""
    """Its name in tables and charts."""
    is_log_odds: bool = False
    """True where the risk score is the event's log-odds. Any other is mapped to a probability on training stays."""

    def fit(self, stays: Cohort) -> State:
        """Learn from training stays, and return the state. A fixed rule needs no `fit`."""
        return cast(State, None)

    @abstractmethod
    def risk_score(self, state: State, stays: Cohort) -> Floats:
        """A number per stay, from that stay's own values: higher for more risk, and NaN if it cannot be scored."""

    def explain(self, state: State, stays: Cohort) -> pd.DataFrame:
        """A row per stay and a column per term, which add up to the risk score.

        Name a term after its marker or covariate, and a constant `baseline`.
        """
        return pd.DataFrame({UNEXPLAINED: self.risk_score(state, stays)}, stays.markers.index)

    def to_data(self, state: State) -> Any:
        """The state as numbers, text, lists and dictionaries. Without this, a scorer that learns cannot be frozen.

        Model files go to other hospitals, so the data must hold no patient's values.
        """
        if self.learns:
            raise NotImplementedError
        return {}

    def from_data(self, data: Any) -> State:
        """The state again, from what `to_data` gave."""
        return cast(State, data if self.learns else None)

    # The rest is for the scorers in `registry.py`. A scorer that a study file names has no say in it.

    name: str = ""
    """By default its key in the registry."""
    kind: Kind = "learner"
    analysis_set: str = "outcome_known"
    """The stays that it is fitted and evaluated on, as far as they have a fold or are in the holdout."""
    training_set: str | None = None
    """A larger set that it is fitted on instead, such as one with the stays that ended inside the window."""
    variant_of: str | None = None
    """For a sensitivity analysis, the scorer that it varies."""
    recipe: str = ""
    """Its key in the registry, by which a model file names its class. The registry sets it."""
    in_sql: ClassVar[bool] = False
    """True where dbt models give its `scores` and `explanations`. The result gate then compares SQL with Python."""
    is_cross_validated: ClassVar[bool] = True
    """False where it tunes itself on the folds, so that only the holdout can evaluate it."""
    is_thread_safe: ClassVar[bool] = True
    tables: ClassVar[tuple[str, ...]] = ()
    """The names of those that `own_tables` fills."""
    data_schema: ClassVar[type[BaseModel] | None] = None
    """What its data in a model file is validated with. The validation's context is the panel's sorted names."""

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> Iterable["Scorer[Any]"]:
        """The scorers of this class that the study has. Training stays are those where `cohort.folds` is above 0."""
        return [cls()]

    @property
    def learns(self) -> bool:
        return type(self).fit is not Scorer.fit

    def final_fit(self, stays: Cohort) -> State:
        """The fit on all training stays, which is the one that is published."""
        return self.fit(stays)

    def refit(self, stays: Cohort) -> State:
        """The fit that a permutation test repeats hundreds of times. It may skip what those scores do not need."""
        return self.fit(stays)

    def fitted_on(self, cohort: Cohort, training: Flags) -> Flags:
        """Which of the training stays the final fit used."""
        return training

    def decide(self, state: State, stays: Cohort) -> Decision:
        """The map to a probability, and the alert threshold, from the stays that the state was fitted on."""
        return fit_decision(self.risk_score(state, stays), stays.outcome, stays.weights, is_log_odds=self.is_log_odds)

    def probability(self, decision: Decision, risk: Floats) -> Floats:
        return decision.probability(risk)

    def term_values(self, state: State, stays: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
        """By term of the explanation, the value that was used, and whether that was imputed."""
        values = pd.concat([stays.predictors, stays.comparators], axis=1)
        return values.loc[:, ~values.columns.duplicated()], values[[]]

    def n_parameters(self, state: State) -> float | None:
        """How many parameters were learned from the outcome, where they can be counted."""
        return None

    def own_tables(self, validated: "Validated[State]", cohort: Cohort) -> Mapping[str, pd.DataFrame]:
        """Rows of further tables, such as the parameters that its SQL reads."""
        return {}
