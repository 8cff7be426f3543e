"""The whole evaluation: every scorer, validation and subgroup. It knows scorers by kind, never by name."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.evaluation.censoring import weights_within
from sepsimart.python_assets.analyses.evaluation.comparisons import Pair, compare, holm, planned_pairs
from sepsimart.python_assets.analyses.evaluation.rankings import rank_scorers
from sepsimart.python_assets.analyses.evaluation.subgroups import Subgroups
from sepsimart.python_assets.arrays import Flags, Floats, Ints, Progress, silent
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.bootstrap import Draws, draws_for
from sepsimart.python_assets.stats.metrics import evaluate_samples
from sepsimart.python_assets.stats.sample import Row, Sample

BY_SUBGROUP = ("metrics", "comparisons", "calibration_bins", "decision_curves")
TABLES = (
    *BY_SUBGROUP,
    "curve_points",
    "confusion_matrices",
    "rankings",
    *(f"subgroup_{table}" for table in BY_SUBGROUP),
)
ON_NEW_DATA = ("holdout", "external")
RANKING_ORDER = {"index": 0, "learner": 0, "comparator": 1, "baseline": 2, "marker": 3}

Part = tuple[str, pd.DataFrame]
"""A table's name, and some of its rows."""


@dataclass(frozen=True)
class Evaluation:
    cohort: Cohort
    scorers: pd.DataFrame
    """scorer, kind, twin_of and probability_source."""
    validations: dict[str, list[str]]
    """By scorer, the validations in which it has predictions."""
    read: Callable[[str, str], pd.DataFrame]
    """One scorer's predictions in one validation: position, repetition, risk_score, probability and alert.

    Threads call it, and only when they need the rows, so that all predictions are never in memory together.
    """
    subgroups: Sequence[str] = ()
    n_draws: int = 1000
    seed: int = 42
    min_events: int = 10
    fitted_on: Flags | None = None
    """The training stays.

    The input gate has accepted them, so they are evaluated even if the holdout took some events.
    """

    def tables(self, threads: int = 1, progress: Progress = silent) -> dict[str, pd.DataFrame]:
        names, pairs = sorted(self.scorers["scorer"]), list(planned_pairs(self.scorers))
        # Only the first scorer of each pair is kept in memory throughout. Those are few.
        held = {
            (scorer, validation): self._samples(scorer, validation)[0]
            for scorer in {pair.scorer_a for pair in pairs}
            for validation in self._validations_of(scorer)
        }
        draws, parts = self._draws(), defaultdict(list)

        def evaluate(scorer: str) -> list[Part]:
            return list(self._evaluate(scorer, [pair for pair in pairs if pair.scorer_b == scorer], held, draws))

        with ThreadPoolExecutor(threads) as pool:
            for done, results in enumerate(pool.map(evaluate, names), start=1):
                progress(f"Evaluated {done} of {len(names)} scorers")
                for table, rows in results:
                    parts[table].append(rows)
        tables = {table: pd.concat(parts[table] or [pd.DataFrame()], ignore_index=True) for table in TABLES}
        return tables | {
            "rankings": stack(self._rankings(tables["metrics"])),
            "comparisons": _with_holm(tables["comparisons"]),
            "subgroup_comparisons": _with_holm(tables["subgroup_comparisons"], "covariate"),
        }

    def _rankings(self, metrics: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """Ranks scorers on their common stays. Fitted scorers join the ranking first, and single markers last."""
        evaluated = metrics.query("metric == 'auroc'").dropna(subset="estimate") if len(metrics) else metrics
        for validation, rows in evaluated.groupby("validation") if len(evaluated) else ():
            rows = rows.assign(claim=rows["scorer"].map(self._kinds).map(RANKING_ORDER)).dropna(subset="claim")
            names = rows.sort_values(["claim", "n_stays", "scorer"], ascending=[True, False, True])["scorer"]
            candidates = ((scorer, self._samples(scorer, str(validation))) for scorer in names)
            yield rank_scorers(candidates, self.min_events).assign(validation=validation)

    def _evaluate(
        self, scorer: str, pairs: list[Pair], held: dict[tuple[str, str], Sample], draws: Draws | None
    ) -> Iterator[Part]:
        source = self.scorers.set_index("scorer")["probability_source"][scorer]
        is_recalibrated = source == "logistic_map" and self._kinds[scorer] in ("comparator", "marker")
        for validation in self._validations_of(scorer):
            is_new_data = validation in ON_NEW_DATA or source == "as_given"
            rivals = [pair for pair in pairs if (pair.scorer_a, validation) in held]
            samples = [*(held[pair.scorer_a, validation] for pair in rivals), *self._samples(scorer, validation)]
            for prefix, keys, group in self._groups(samples):
                own, keys = group[len(rivals) :], keys | {"validation": validation}
                min_events = self.min_events if prefix or validation in ON_NEW_DATA else self._min_training_events
                tables = evaluate_samples(
                    own, draws, min_events=min_events, is_new_data=is_new_data, is_recalibrated=is_recalibrated
                )
                for table, rows in tables.items():
                    if prefix + table in TABLES:
                        yield prefix + table, _labelled(rows, keys | {"scorer": scorer})
                differences = [
                    pair._asdict() | compare(rival, own[0], min_events)._asdict()
                    for pair, rival in zip(rivals, group, strict=False)
                ]
                if differences:
                    yield prefix + "comparisons", _labelled(pd.DataFrame(differences), keys)

    def _groups(self, samples: Sequence[Sample]) -> Iterator[tuple[str, Row, Sequence[Sample]]]:
        """The samples whole, and then within each subgroup, with the prefix and the keys of their tables."""
        yield "", {}, samples
        for subgroups, weights in self._subgroups:
            splits = (subgroups.split(sample.reweighted(weights)) for sample in samples)
            by_level = zip(subgroups.levels, *splits, strict=True)
            for order, (level, *group) in enumerate(by_level, start=1):
                yield "subgroup_", {"covariate": subgroups.covariate, "level": level, "level_order": order}, group

    def _validations_of(self, scorer: str) -> list[str]:
        """The validations to report.

        One without predictions is included, so that its metrics can say why they are missing.
        """
        own = set(self.validations.get(scorer, ()))
        if not own or self._kinds[scorer] == "marker":
            own |= {validation for found in self.validations.values() for validation in found} - {"loo"}
        return sorted(own)

    def _samples(self, scorer: str, validation: str) -> list[Sample]:
        """A scorer's predictions as a sample for each repetition; one empty sample where it has none."""
        rows = self.read(scorer, validation)
        position, repetition = (rows[name].to_numpy(dtype=np.int64) for name in ("position", "repetition"))
        values = [rows[name].to_numpy(dtype=float, na_value=np.nan) for name in ("risk_score", "probability", "alert")]
        facts = self._patients[position], self.cohort.outcome[position], self.cohort.weights[position]
        sample = Sample(position, *facts, *values)
        evaluated = np.flatnonzero(~(np.isnan(sample.outcome) | np.isnan(sample.risk)))
        evaluated = evaluated[np.argsort(position[evaluated], kind="stable")]
        return [sample.take(evaluated[repetition[evaluated] == number]) for number in np.unique(np.r_[1, repetition])]

    def _draws(self) -> Draws | None:
        """The bootstrap draws. They cover all patients with a known outcome, so adding a scorer changes no interval."""
        return draws_for(self._patients[self._patients >= 0], self.n_draws, self.seed)

    @cached_property
    def _min_training_events(self) -> int:
        if self.fitted_on is None:
            return self.min_events
        n_rarer = np.bincount(self.cohort.outcome[self.fitted_on].astype(int), minlength=2).min()
        return int(np.clip(n_rarer, 2, self.min_events))

    @cached_property
    def _kinds(self) -> dict[str, str]:
        return dict(zip(self.scorers["scorer"], self.scorers["kind"], strict=True))

    @cached_property
    def _patients(self) -> Ints:
        """The patients with a known outcome, numbered from 0; -1 for a stay without one."""
        known = pd.Series(self.cohort.patients).where(~np.isnan(self.cohort.outcome))
        return pd.factorize(known)[0].astype(np.int64)

    @cached_property
    def _subgroups(self) -> list[tuple[Subgroups, Floats]]:
        """Each covariate's, with every stay's weight within its level."""
        found = (Subgroups.of(name, self.cohort.covariates[name]) for name in sorted(set(self.subgroups)))
        return [(subgroups, weights_within(self.cohort.stays, subgroups.level_of_stay)) for subgroups in found]


def _labelled(rows: pd.DataFrame, keys: Row) -> pd.DataFrame:
    return pd.DataFrame(keys | {name: rows[name].to_numpy() for name in rows.columns})


def _with_holm(comparisons: pd.DataFrame, *within: str) -> pd.DataFrame:
    if comparisons.empty:
        return comparisons
    families = comparisons.groupby(["validation", "family", *within])["p_value"]
    return comparisons.assign(p_holm=families.transform(lambda p_values: holm(p_values.to_numpy())))
