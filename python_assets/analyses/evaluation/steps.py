"""Evaluates every scorer from its out-of-sample predictions, and describes the cohort."""

from collections.abc import Iterator
from dataclasses import replace
from threading import Lock

import pandas as pd
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation
from joblib import cpu_count

from sepsimart.python_assets.analyses.analysis import AFTER_THE_FITS, Parts, Step, Tables
from sepsimart.python_assets.analyses.evaluation.baseline_table import baseline_tables
from sepsimart.python_assets.analyses.evaluation.chance import beats_chance
from sepsimart.python_assets.analyses.evaluation.evaluate import TABLES, Evaluation
from sepsimart.python_assets.analyses.evaluation.sample_size import sample_sizes
from sepsimart.python_assets.analyses.frozen.sides import is_external
from sepsimart.python_assets.analyses.long_tables import where
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design, sample_among
from sepsimart.python_assets.learners.fitting import fitted_on
from sepsimart.python_assets.scorers.baselines.scorer import MAX_FITTED_STAYS
from sepsimart.python_assets.scorers.registry import scorers_of
from sepsimart.python_assets.scorers.validation import with_folds
from sepsimart.python_assets.study.schema import Study

MAX_THREADS = 4
"""Each holds one scorer's predictions in memory."""


def steps(study: Study) -> Iterator[Step]:
    yield Step(evaluate_scorers, "Evaluating the scorers", TABLES, ignores=("survival", "robustness", "kinetics"))
    yield Step(compare_with_chance, "Testing the scorers against chance", ["chance_tests"], ignores=AFTER_THE_FITS)
    yield Step(describe_cohort, "Describing the cohort", ["baseline_table", "baseline_tests"], ignores=AFTER_THE_FITS)
    if not study.frozen:
        yield Step(check_sample_sizes, "Checking the sample size", ["sample_sizes"])


def evaluate_scorers(
    study: Study,
    cohort: Cohort,
    design: Design,
    predictions: DuckDBPyRelation,
    scorers: pd.DataFrame,
    recognised_stays: DuckDBPyRelation,
    progress: Progress,
) -> Tables:
    connection_lock = Lock()

    def read(scorer: str, validation: str) -> pd.DataFrame:
        with connection_lock:
            rows = where(predictions, scorer=scorer, validation=validation)
            return pd.DataFrame(
                rows.select("position, repetition, risk_score, probability, alert::double as alert").df()
            )

    found = predictions.select("scorer, validation").distinct().df()
    if study.frozen and study.outcome.is_mapped:
        # Also while no outcome is known yet, so that each metric is there to say so.
        found = scorers[["scorer"]].assign(validation="external")
        # The bootstrap draws patients with a known outcome, and training stays must not change an interval.
        outcome = cohort.stays["outcome"].where(is_external(cohort, recognised_stays))
        cohort = replace(cohort, stays=cohort.stays.assign(outcome=outcome))
    evaluation = Evaluation(
        cohort,
        scorers,
        {str(scorer): list(validations) for scorer, validations in found.groupby("scorer")["validation"]},
        read,
        subgroups=study.subgroups,
        n_draws=study.validation.bootstrap,
        seed=study.validation.seed,
        min_events=study.gates.min_events,
        fitted_on=design.training & cohort.members("index" if study.runs("index") else "outcome_known"),
    )
    return evaluation.tables(min(study.resources.threads or cpu_count(), MAX_THREADS), progress)


def compare_with_chance(
    study: Study,
    cohort: Cohort,
    design: Design,
    predictions: DuckDBPyRelation,
    scorers: pd.DataFrame,
    metrics: pd.DataFrame,
) -> Parts:
    cohort = with_folds(cohort, design)
    # Made only if a test refits them.
    refitted = scorers_of(study, cohort, only=lambda scorer_class: scorer_class.is_cross_validated)
    fitted = scorers["scorer"][scorers["kind"].isin(["index", "learner"])]
    aurocs = metrics.query("metric == 'auroc' and validation != 'loo'").dropna(subset="estimate")
    for validation, names in aurocs[aurocs["scorer"].isin(fitted)].groupby("validation")["scorer"]:
        risks = (
            where(predictions, validation=str(validation), repetition=1)
            .filter(ColumnExpression("scorer").isin(*map(ConstantExpression, names)))
            .select("position, scorer, risk_score")
            .df()
            .pivot(index="position", columns="scorer", values="risk_score")
        )
        rows = risks.index.to_numpy(dtype=int)
        folds = design.folds[0][rows] if validation == "cv" else None
        tests = beats_chance(cohort.take(rows), risks, study.validation.seed, folds, refitted)
        yield "chance_tests", tests.assign(validation=str(validation))


def check_sample_sizes(
    study: Study,
    cohort: Cohort,
    design: Design,
    scorers: pd.DataFrame,
    model_parameters: pd.DataFrame,
    pooled_coefficients: pd.DataFrame,
) -> Tables:
    seed = study.validation.seed
    training = design.training & cohort.members("outcome_known")
    stays = {"index": cohort.members("index") & training, "other": training}
    if study.runs("baselines"):
        stays["baseline"] = sample_among(cohort, stays["index"], MAX_FITTED_STAYS, seed)
    if study.runs("models"):
        stays["learner"] = stays["comparator"] = fitted_on(cohort, training, study.models, seed)
    # Only the admission-stage models are fitted on a sample, and after a LASSO.
    is_other = scorers["kind"].isin(["learner", "comparator"]) & ~scorers["scorer"].isin(model_parameters["scorer"])
    is_fitted = (scorers["kind"] == "learner") | (scorers["n_parameters"] > 1)
    scorers = scorers.assign(kind=scorers["kind"].mask(is_other & is_fitted, "other"))
    return {"sample_sizes": sample_sizes(scorers, cohort, stays, len(pooled_coefficients))}


def describe_cohort(study: Study, cohort: Cohort, design: Design) -> Tables:
    return baseline_tables(cohort, design, study.validation.seed)
