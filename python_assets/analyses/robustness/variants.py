"""Validates each variant of the index on the study's folds, and compares it with the index."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.robustness.scorers import (
    MAX_IMPUTATION_STAYS,
    ImputedIndex,
    IndexVariant,
    IndexWithout,
)
from sepsimart.python_assets.analyses.robustness.stability import changes, classify, count_changes
from sepsimart.python_assets.arrays import Flags, Progress, silent
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.imputation.mice import MAX_VARIABLES, N_IMPUTATIONS
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, index_values, out_of_sample_index
from sepsimart.python_assets.scorers.validation import MAX_LEAVE_ONE_OUT_STAYS, leave_one_out, validate
from sepsimart.python_assets.study.settings import IndexSettings

Tables = dict[str, pd.DataFrame]


def stack_tables(parts: Iterable[Mapping[str, pd.DataFrame]]) -> Tables:
    made = list(parts)
    names = dict.fromkeys(name for part in made for name in part)
    return {name: stack(part[name] for part in made if name in part) for name in names}


class Variants:
    """Each method gives one variant's rows of the robustness tables. `primary` is `index_validation`."""

    def __init__(self, cohort: Cohort, design: Design, primary: pd.DataFrame, min_events: int) -> None:
        self.cohort, self.design, self.min_events = cohort, design, min_events
        self.primary, _ = classify(primary, cohort)

    def on_folds(
        self, settings: IndexSettings, seed: int, progress: Progress = silent, n_imputations: int = N_IMPUTATIONS
    ) -> Tables:
        """Every variant but leave-one-out."""
        imputed = ImputedIndex(settings=settings, seed=seed, n_imputations=n_imputations, progress=progress)
        parts = [self.imputed(imputed)]
        for variant, scorer in _refitted_variants(self.cohort, settings):
            progress(scorer.label)
            parts.append(self.refitted(variant, scorer))
        return stack_tables(parts)

    def refitted(self, variant: str, scorer: IndexVariant) -> Tables:
        members = self.cohort.members(scorer.analysis_set)
        outcomes = self.cohort.outcome[members & self.design.training]
        if min(outcomes.sum(), (1 - outcomes).sum()) < self.min_events:
            note = f"not run: fewer than {self.min_events} events or non-events to fit on"
            return self._row(variant, scorer.label, members, note=note)
        validated = validate(scorer, self.cohort, self.design)
        index_rows = out_of_sample_index(validated, self.cohort)
        return {
            **self._row(variant, scorer.label, members, scorer=scorer.name),
            **self._compare(variant, index_rows, validated.final.state.parameters)[0],
            "robustness_scorers": validated.final.description,
            "robustness_predictions": validated.predictions,
        }

    def imputed(self, scorer: ImputedIndex) -> Tables:
        variant, members, design = "imputed", self.cohort.members("index"), self.design
        if not self.cohort.markers[members].dropna(axis=1, how="all").isna().any(axis=None):
            return self._row(variant, scorer.label, members, note="not run: no value is missing that could be imputed")
        if len(self.cohort.panel) > MAX_VARIABLES:
            return self._row(variant, scorer.label, members, note=f"not run: more than {MAX_VARIABLES} markers")
        validated = validate(scorer, self.cohort, design)
        unseen = [(fit, self.cohort.take(rows)) for _, fit, rows in validated.held_out]
        parts, n_changes = [], pd.DataFrame()
        for k, index in enumerate(validated.final.state.indices):
            index_rows = stack(index_values(fit.indices[k], fit.complete(k, stays)) for fit, stays in unseen)
            tables, changed = self._compare(variant, index_rows.sort_index(), index.parameters, imputation=k + 1)
            parts.append(tables)
            n_changes = changed.filter(like="_changed").astype(float).add(n_changes, fill_value=0)
        is_sampled = (members & design.training).sum() > MAX_IMPUTATION_STAYS
        note = f"fitted on up to {MAX_IMPUTATION_STAYS:,} sampled stays" if is_sampled else None
        shares = (n_changes / scorer.n_imputations).add_prefix("share_")
        return {
            **self._row(variant, scorer.label, members, scorer=scorer.name, note=note),
            **stack_tables(parts),
            "robustness_stays": shares.assign(stay_id=self.cohort.stays["stay_id"]),
            "robustness_imputation": validated.final.state.diagnostics.rename(columns={"variable": "marker"}),
            "robustness_scorers": validated.final.description,
            "robustness_predictions": validated.predictions,
        }

    def leave_one_out(self, index: EntropyIndex) -> Tables:
        """One patient at a time, with all their stays."""
        variant, label = "leave_one_out", "Index, validated by leaving one patient out"
        members = self.cohort.members("index") & self.design.training
        if members.sum() > MAX_LEAVE_ONE_OUT_STAYS:
            return self._row(variant, label, members, note=f"not run: more than {MAX_LEAVE_ONE_OUT_STAYS} stays")
        predictions = leave_one_out(index, self.cohort.take(members))
        return self._row(variant, label, members, scorer=index.name) | {"robustness_predictions": predictions}

    def _compare(
        self, variant: str, index_rows: pd.DataFrame, parameters: pd.DataFrame, imputation: float = np.nan
    ) -> tuple[Tables, pd.DataFrame]:
        classified, taxonomy = classify(index_rows, self.cohort)
        changed = changes(classified, self.primary)
        tables = {
            "robustness_weights": parameters[["marker", "weight"]],
            "robustness_taxonomy": taxonomy,
            "robustness_stability": count_changes(changed),
        }
        return {name: rows.assign(variant=variant, imputation=imputation) for name, rows in tables.items()}, changed

    def _row(
        self, variant: str, label: str, members: Flags, scorer: str | None = None, note: str | None = None
    ) -> Tables:
        counts = {"n_stays": members.sum(), "n_events": int(self.cohort.outcome[members].sum())}
        row = {"variant": variant, "label": label, "scorer": scorer, **counts, "note": note}
        return {"robustness_variants": pd.DataFrame([row])}


def _refitted_variants(cohort: Cohort, settings: IndexSettings) -> Iterator[tuple[str, IndexVariant]]:
    variant, label = "complete_case", "Index on complete cases"
    yield variant, IndexVariant(name=f"bei_{variant}", label=label, analysis_set=variant, settings=settings)
    scaling, words = ("percentile", "percentile") if settings.scaling == "min_max" else ("min_max", "min-max")
    rescaled = settings.model_copy(update={"scaling": scaling})
    yield scaling, IndexVariant(name=f"bei_{scaling}", label=f"Index with {words} scaling", settings=rescaled)
    for marker in cohort.panel if len(cohort.panel) > 1 else ():
        variant, label = f"without:{marker.name}", f"Index without {marker.label}"
        yield variant, IndexWithout(name=f"bei_{variant}", label=label, marker=marker.name, settings=settings)
