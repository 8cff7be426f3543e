"""Chooses the stays that the index is varied on: all of them, or a seeded sample of a large cohort."""

import pandas as pd

from sepsimart.python_assets.analyses.robustness import Robustness
from sepsimart.python_assets.analyses.robustness.scorers import IndexVariant
from sepsimart.python_assets.analyses.robustness.variants import Tables, Variants, stack_tables
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design, sample_among
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, out_of_sample_index
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.study.schema import Study


def robustness_tables(
    cohort: Cohort, design: Design, primary: pd.DataFrame, study: Study, progress: Progress = silent
) -> Tables:
    """`primary` is `index_validation`."""
    whole, members = Variants(cohort, design, primary, study.gates.min_events), cohort.members("index")
    rows = sample_among(cohort, members, study.settings(Robustness).max_stays, study.validation.seed)
    if rows.sum() == members.sum():
        varied = whole.on_folds(study.index, study.validation.seed, progress)
    else:
        primary = primary.reindex(cohort.stays.index[rows]).reset_index(drop=True)
        varied = _on_sample(cohort.take(rows).renumbered(), design.take(rows), primary, study, progress)
    progress("leave-one-out validation")
    return stack_tables([varied, whole.leave_one_out(EntropyIndex(settings=study.index))])


def _on_sample(sample: Cohort, design: Design, primary: pd.DataFrame, study: Study, progress: Progress) -> Tables:
    """Minima and maxima depend on a cohort's size, so each variant is set against the index refitted on the sample."""
    index = IndexVariant(name="bei_sample", label="Index on the sample", settings=study.index)
    min_events = study.gates.min_events
    own = Variants(sample, design, primary, min_events).refitted("sample", index)
    refitted = out_of_sample_index(validate(index, sample, design), sample)
    varied = Variants(sample, design, refitted, min_events).on_folds(study.index, study.validation.seed, progress)
    tables = stack_tables([own, varied])
    if "robustness_scorers" in tables:
        scorers = tables["robustness_scorers"]
        scorers["twin_of"] = scorers["twin_of"].where(scorers["scorer"] == index.name, index.name)
        scorers["analysis_set"] += "_sample"
    variants = tables["robustness_variants"]
    note = f"on a seeded sample of about {study.settings(Robustness).max_stays:,} stays"
    variants["note"] = [f"{note}; {own_note}" if own_note else note for own_note in variants["note"]]
    return tables | {
        "robustness_members": stack(
            sample.stays.loc[sample.members(name), ["stay_id"]].assign(analysis_set=f"{name}_sample")
            for name in ("index", "complete_case")
        )
    }
