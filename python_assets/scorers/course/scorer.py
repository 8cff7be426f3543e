"""The course score as a scorer. It scores each stay at the last hour at which it was at risk."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.course.fitting import Recipe, fit_course
from sepsimart.python_assets.scorers.course.model import CourseModel
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.scorers.validation import Validated
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.schema import Study

FINAL = 0
"""The fold number of the fit on all training stays."""


def recipe_of(study: Study) -> Recipe:
    assert study.measurements
    start, end = study.measurements.window_hours
    return Recipe((int(start), int(end)), study.course.within_hours, study.index, study.validation.seed)


@dataclass
class CourseScorer(Scorer[CourseModel]):
    settings: Recipe

    name = "course"
    label = "Course score"
    training_set = "course"
    in_sql = True
    is_thread_safe = False  # two fits at once would need too much memory
    tables = ("course_fits", "course_curves", "course_pairs", "course_states")
    data_schema = CourseModel

    def __post_init__(self) -> None:
        # An early warning's log-odds are those of the next hours, and need a map to the study's outcome.
        self.is_log_odds = not self.settings.within_hours

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> list[Self]:
        return [cls(recipe_of(study))] if study.runs("course") else []

    def fit(self, stays: Cohort) -> CourseModel:
        return fit_course(stays, self.settings, self.settings.anchors)

    def refit(self, stays: Cohort) -> CourseModel:
        """Only the end of the window is tested, and with few events its fit owes nothing to the other hours."""
        return fit_course(stays, replace(self.settings, within_hours=None), self.settings.anchors[:1])

    def decide(self, state: CourseModel, stays: Cohort) -> Decision:
        decision = super().decide(state, stays.take(~np.isnan(stays.outcome)))
        return replace(decision, intercept=0.0, slope=1.0) if self.is_log_odds else decision

    def risk_score(self, state: CourseModel, stays: Cohort) -> Floats:
        return np.asarray(sum(self.explain(state, stays).to_numpy().T))

    def explain(self, state: CourseModel, stays: Cohort) -> pd.DataFrame:
        assert stays.readings
        hours = stays.stays["last_hour"].dropna()
        terms = state.terms(stays.readings, hours.index.to_numpy(), hours.to_numpy(dtype=np.int64))
        return terms.set_axis(hours.index).reindex(stays.stays.index)

    def to_data(self, state: CourseModel) -> dict[str, Any]:
        return state.model_dump()

    def from_data(self, data: dict[str, Any]) -> CourseModel:
        return CourseModel.model_validate_json(json.dumps(data))

    def n_parameters(self, state: CourseModel) -> float | None:
        return state.fits[-1].effective_parameters if state.fits else None

    def own_tables(self, validated: Validated[CourseModel], cohort: Cohort) -> dict[str, pd.DataFrame]:
        fits = validated.final.state.fits
        of_folds = [state for validation, state, _ in validated.held_out if validation == "cv"]
        knots = [
            (
                fit.hour,
                curve.variable,
                curve.summary,
                number,
                *((None, knot) if isinstance(knot, str) else (knot, None)),
                *heights,
            )
            for fit in fits
            for curve in fit.curves
            for number, (knot, *heights) in enumerate(
                zip(curve.knots, curve.contributions, curve.normal_scores or [np.nan] * len(curve.knots), strict=True),
                1,
            )
        ]
        columns = ["hour", "variable", "summary", "knot", "value", "level", "contribution", "normal_score"]
        return {
            "course_fits": pd.DataFrame(fit.model_dump(exclude={"curves", "pairs"}) for fit in fits),
            "course_curves": pd.DataFrame(knots, columns=columns),
            "course_pairs": pd.DataFrame(
                {"hour": fit.hour, "term": pair.term} | pair.model_dump() for fit in fits for pair in fit.pairs
            ).rename(columns={"first": "first_variable", "second": "second_variable"}),
            "course_states": pd.DataFrame(
                {"fold": fold, "threshold": state.threshold, "state": state.model_dump_json()}
                for fold, state in enumerate([validated.final.state, *of_folds], start=FINAL)
            ),
        }
