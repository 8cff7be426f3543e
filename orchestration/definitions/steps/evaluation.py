"""Judges every scorer from its out-of-sample predictions, and describes the cohort."""

from dataclasses import replace
from threading import Lock
from typing import Any

import pandas as pd

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import DESIGN, Parts, Tables, step
from sepsimart.python_assets.analyses.baselines.classifiers import MAX_FITTED_STAYS
from sepsimart.python_assets.analyses.evaluation.baseline_table import baseline_tables
from sepsimart.python_assets.analyses.evaluation.chance import beats_chance
from sepsimart.python_assets.analyses.evaluation.evaluate import TABLES, Evaluation
from sepsimart.python_assets.analyses.evaluation.sample_size import sample_sizes
from sepsimart.python_assets.inputs.design import sample_among
from sepsimart.python_assets.learners.fitting import fitted_on
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, EqualIndex
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.scorers.shaped.model import ShapedIndex

MAX_THREADS = 4
"""Each holds one scorer's predictions in memory."""


@step("Evaluating the scorers", reads=(*DESIGN, "predictions", "scorers"), writes=TABLES)
def evaluate_scorers(build: Build) -> Tables:
    connection_lock = Lock()

    def read(scorer: str, validation: str) -> pd.DataFrame:
        with connection_lock:
            return build.query(
                """
                select s.position, p.repetition, p.risk_score, p.probability, p.alert::double as alert
                from predictions as p join int_stays as s using (stay_id)
                where p.scorer = ? and p.validation = ?
                """,
                [scorer, validation],
            )

    found = build.query("select distinct scorer, validation from predictions")
    study, cohort = build.study, build.cohort
    if study.frozen and study.outcome.is_mapped:
        # Also while no outcome is known yet, so that each metric is there to say so.
        found = build.query("select scorer, 'external' as validation from scorers")
        # The bootstrap draws patients with a known outcome, and training stays must not change an interval.
        left_out = cohort.stays["stay_id"].isin(build.query("from recognised_stays where not is_external")["stay_id"])
        cohort = replace(cohort, stays=cohort.stays.assign(outcome=cohort.stays["outcome"].mask(left_out)))
    evaluation = Evaluation(
        cohort,
        build.read("scorers"),
        {str(scorer): list(validations) for scorer, validations in found.groupby("scorer")["validation"]},
        read,
        subgroups=study.subgroups,
        n_draws=study.validation.bootstrap,
        seed=study.validation.seed,
        min_events=study.gates.min_events,
        fitted_on=build.design.training & build.cohort.members("index" if study.runs("index") else "outcome_known"),
    )
    threads = int(build.query("select current_setting('threads') as threads")["threads"][0])
    return evaluation.tables(min(threads, MAX_THREADS), build.progress)


@step(
    "Testing the scorers against chance",
    reads=(*DESIGN, "predictions", "scorers", "metrics", "shaped_markers"),
    writes=("chance_tests",),
)
def compare_with_chance(build: Build) -> Parts:
    study = build.study
    without_curve = frozenset(build.query("select marker from shaped_markers where note is not null")["marker"])
    indices: list[Scorer[Any]] = [
        EntropyIndex(settings=study.index),
        EqualIndex(settings=study.index),
        ShapedIndex(settings=study.index, left_out=without_curve),
    ]
    judged = build.query(
        """
        select validation, list(scorer) as names from metrics join scorers using (scorer)
        where metric = 'auroc' and estimate is not null and kind in ('index', 'learner') and validation <> 'loo'
        group by validation order by validation
        """
    )
    for validation, names in judged.itertuples(index=False):
        risks = build.query(
            """
            select position, scorer, risk_score from predictions join int_stays using (stay_id)
            where validation = ? and repetition = 1 and list_contains(?, scorer)
            """,
            [validation, list(names)],
        ).pivot(index="position", columns="scorer", values="risk_score")
        rows = risks.index.to_numpy(dtype=int)
        folds = build.design.folds[0][rows] if validation == "cv" else None
        tests = beats_chance(build.cohort.take(rows), risks, study.validation.seed, folds, indices)
        yield "chance_tests", tests.assign(validation=validation)


@step(
    "Checking the sample size",
    reads=(*DESIGN, "scorers", "pooled_coefficients"),
    writes=("sample_sizes",),
    only="fitting",
)
def check_sample_sizes(build: Build) -> Tables:
    cohort, study, seed = build.cohort, build.study, build.study.validation.seed
    stays = {"index": cohort.members("index") & build.design.training}
    if study.runs("baselines"):
        stays["baseline"] = sample_among(cohort, stays["index"], MAX_FITTED_STAYS, seed)
    if study.runs("models"):
        # The only comparator with parameters of its own is biomarker_only.
        stays["learner"] = stays["comparator"] = fitted_on(cohort, build.design, study.models, seed)
    return {"sample_sizes": sample_sizes(build.read("scorers"), cohort, stays, len(build.read("pooled_coefficients")))}


@step("Describing the cohort", reads=DESIGN, writes=("baseline_table", "baseline_tests"))
def describe_cohort(build: Build) -> Tables:
    return baseline_tables(build.cohort, build.design, build.study.validation.seed)
