"""Stops a study that would put one person in two folds, because no `patient` is mapped and people repeat.

This is the only code of a run that looks at unmapped columns. It does so in memory, and reports a name and counts.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.people import Repeated, is_id_like, person_among, repeated_ids
from sepsimart.python_assets.inputs.drafting.sample import Sample, read_sample
from sepsimart.python_assets.inputs.reading.files import find_files
from sepsimart.python_assets.study.schema import Study

MAX_CELLS = 500_000
"""Beyond these, only the columns that look like ids are read."""


def refuse_repeated_people(study: Study) -> None:
    stays = study.stays
    if stays.patient or stays.independent or not study.outcome.is_mapped or stays.is_on_server or stays.is_in_catalogue:
        return
    if found := _repeated_people(study):
        raise InputError(
            f"{stays.path}: {found}, so one person seems to have several rows. Counted as different people, they "
            "would be fitted on and tested on, and the results would look better than they are. Set `stays.patient` "
            f"to {found.column.name!r}. If every row is a different person, set `stays.independent: true`."
        )


def _repeated_people(study: Study) -> Repeated | None:
    stays, files = study.stays, find_files(study.stays, study.file.parent, "stays")
    variables = (*study.markers.values(), *study.comparators.values())
    needed = [name for name in (stays.id, study.outcome.column, *stays.keep) if name]
    mapped = [*needed, *filter(None, (study.outcome.days, *(variable.column for variable in variables)))]
    known = [name for name in mapped if name not in files[0].named_cells]
    sample = read_sample(stays, files, known=known, max_cells=MAX_CELLS)
    if (found := _among(sample, study, mapped)) or sample.is_whole:
        return found
    # In a file that is sorted by visit, nobody repeats among the first rows.
    taken = _names(sample, mapped)
    ids = [column.name for column in sample.columns if column.name not in taken and is_id_like(column)]
    traits = roles.named("|".join(pattern for pattern, _ in roles.COVARIATES.values()), sample.columns)
    only = {*ids, *_names(sample, needed), *(column.name for column in traits)}
    return _among(read_sample(stays, files, known=known, only=only), study, mapped) if ids else None


def _names(sample: Sample, mapped: Sequence[str]) -> Collection[str]:
    return {column.name for name in mapped if (column := sample.column(name))}


def _among(sample: Sample, study: Study, mapped: Sequence[str]) -> Repeated | None:
    for name, values in study.stays.keep.items():
        sample = sample.where(column, values) if (column := sample.column(name)) else sample
    if stay := sample.column(study.stays.id):
        sample = sample.take(stay.cells.drop_duplicates().index)
    found = repeated_ids(sample, sample.column(study.outcome.column), _names(sample, mapped))
    return person_among([each for each in found if each.is_certain or not study.stays.id])
