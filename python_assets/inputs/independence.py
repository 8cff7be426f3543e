"""Stops a study that would put one person in two folds, because people repeat and no `patient` says so.

This is the only code of a run that looks at unmapped columns. It does so in memory, and reports a name and counts.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import squashed
from sepsimart.python_assets.inputs.drafting.people import continued_id, is_id_like, person_among, repeated_ids
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample, read_sample
from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.reading.databases import open_postgres, select_from_postgres
from sepsimart.python_assets.inputs.reading.files import find_files
from sepsimart.python_assets.inputs.reading.header import Header, folded
from sepsimart.python_assets.study.schema import Study

MAX_CELLS = 500_000
"""How much of the file is read whole. Beyond it, only the columns that look like ids are read."""

# A number stands for each id, so that none leaves the database. The ids with the most rows come first.
_NUMBERED_IDS = """
    select dense_rank() over (order by n_rows desc, c0){others}
    from (select *, count(*) over (partition by c0) as n_rows from {{}} where c0 is not null) as counted
    order by 1 limit 50000
"""


def refuse_repeated_people(study: Study, database: LandingDatabase, catalogue_columns: Sequence[str] = ()) -> None:
    """Raises if people repeat. `catalogue_columns` are the stays' columns, if they are a table of Spark's."""
    stays = study.stays
    is_in_database = stays.is_in_catalogue or stays.is_on_server
    if (stays.patient and is_in_database) or stays.independent or not study.outcome.is_mapped:
        return
    needed = [name for name in (stays.id, study.outcome.column, *stays.keep) if name]
    mapped = list(filter(None, (*needed, stays.visit, study.outcome.days, *_columns_of_numbers(study))))
    if stays.is_in_catalogue:
        samples = _in_database(study, catalogue_columns, needed, partial(_select_from_spark, database, study))
    elif stays.is_on_server:
        [server] = find_files(stays, study.file.parent, "stays")
        names = [name for [name] in open_postgres(server, stays, needed).header.labels]
        samples = _in_database(study, names, needed, partial(select_from_postgres, server, stays))
    else:
        samples = _in_files(study, needed, mapped)
    for sample in map(partial(_cohort_rows, study), samples):
        taken = [column.name for name in mapped if (column := sample.column(name))]
        if not is_in_database:
            _refuse_continued_rows(study, sample, taken)
        if stays.patient:
            return
        repeated = repeated_ids(sample, sample.column(study.outcome.column), taken)
        if found := person_among([each for each in repeated if each.is_certain or not stays.id]):
            raise InputError(
                f"{stays.path}: {found}, so some people seem to have several rows. A model would be fitted and tested "
                f"on the same people, and look better than it is. Set `stays.patient` to {found.column.name!r}. "
                "If the rows are the visits, forms or readings of one stay, let `sepsimart init` draft the study. "
                "If every row is a different person, set `stays.independent: true`."
            )


def _refuse_continued_rows(study: Study, sample: Sample, taken: Sequence[str]) -> None:
    stays = study.stays
    unmapped = [column for column in sample.columns if column.name not in taken]
    columns = list(filter(None, [sample.column(stays.patient)])) if stays.patient else unmapped
    if column := continued_id(sample, sample.column(study.outcome.column), columns):
        raise InputError(
            f"{stays.path}: {column.name!r} is blank in {sample.n_rows - len(column.cells):,} rows, which seem to "
            "continue the row above. A model would be fitted and tested on the same people, and look better than it "
            f"is. If each row is a stay, write the person's id in each, and set `stays.patient` to {column.name!r}. "
            "If the rows are the readings of one stay, let `sepsimart init` draft the study with `fill_down`. "
            "If those rows are other people, set `stays.independent: true`."
        )


def _columns_of_numbers(study: Study) -> Iterator[str | None]:
    yield from (marker.column for marker in study.markers.values())
    yield from (covariate.column for covariate in study.covariates.values() if covariate.type == "number")
    yield from (comparator.column for comparator in study.comparators.values())


def _cohort_rows(study: Study, sample: Sample) -> Sample:
    for name, values in study.stays.keep.items():
        sample = sample.where(column, values) if (column := sample.column(name)) else sample
    stay = sample.column(study.stays.id)
    return sample.by_stay(stay, stay.cells.drop_duplicates()) if stay and stay.n_values < sample.n_rows else sample


def _is_named_as_id(name: str) -> bool:
    return bool(re.fullmatch(roles.ANY_ID, squashed(name)))


def _in_files(study: Study, needed: Sequence[str], mapped: Sequence[str]) -> Iterator[Sample]:
    """The first rows, and then all the rows of the likely ids: in a file sorted by visit, nobody repeats early on."""
    files = find_files(study.stays, study.file.parent, "stays")
    in_names = set(map(folded, files[0].named_cells))
    read = partial(read_sample, study.stays, files, known=[name for name in mapped if folded(name) not in in_names])
    wanted = set(map(folded, needed))
    # An unmapped column that cannot be read never stops a run.
    with suppress(InputError):
        yield (first := read(max_cells=MAX_CELLS))
        ids = {folded(column.name) for column in first.columns if is_id_like(column)} - set(map(folded, mapped))
        if first.is_whole or not ids:
            return
        traits = roles.named("|".join(pattern for pattern, _ in roles.COVARIATES.values()), first.columns)
        wanted |= ids | {folded(column.name) for column in (*traits, *filter(None, map(first.column, needed)))}
    with suppress(InputError):
        yield read(only=lambda name: folded(name) in wanted or _is_named_as_id(name))


def _in_database(
    study: Study,
    names: Sequence[str],
    needed: Sequence[str],
    select: Callable[[Sequence[str], str], list[tuple[Any, ...]]],
) -> Iterator[Sample]:
    """A sample for each column that is named as an id, with its values replaced by numbers."""
    query = _NUMBERED_IDS.format(others="".join(f", c{place}" for place, _ in enumerate(needed, 1)))
    for name in (name for name in names if _is_named_as_id(name) and folded(name) not in map(folded, needed)):
        with suppress(InputError):  # this user may not be allowed to read it
            rows = pd.DataFrame(select([name, *needed], query), columns=range(len(needed) + 1), dtype="string")
            titles = dict(enumerate([name, *needed]))
            columns = {title: Column(title, [title], rows[place].dropna()) for place, title in titles.items()}
            yield Sample(study.stays, Header.of(columns), [*columns.values()], rows.index, is_whole=False)


def _select_from_spark(
    database: LandingDatabase, study: Study, columns: Sequence[str], query: str
) -> list[tuple[Any, ...]]:
    return database.rows(query.format(database.read(study.stays, columns, "people").relation))
