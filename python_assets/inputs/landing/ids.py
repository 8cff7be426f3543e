"""Id columns as spreadsheets leave them: rounded, or blank below a patient's first row."""

from collections.abc import Mapping
from dataclasses import replace

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.reading.table import TextTable
from sepsimart.python_assets.study.cohort import Measurements, Stays
from sepsimart.python_assets.study.record_tables import Episodes
from sepsimart.python_assets.study.schema import Study

# A code such as 12E345 has neither a plus nor a decimal mark, and is an ordinary id.
_SCIENTIFIC = "^-?[0-9](?:[eE][+]|[.,][0-9]+[eE][+]?)[0-9]+$"
# R writes 100000 as 1e+05, which loses nothing.
_ROUND_IN_R = "^[1-9]e[+]0[5-9]$"
_LONG = "^[1-9][0-9]{15,}$"
# Excel keeps 15 digits of a number, and puts zeros for the rest.
_LONG_WITH_ZEROS = "^[1-9][0-9]{14}0+$"
_MIN_LONG_IDS = 5  # fewer may all end in zero by chance


def filled_down(table: TextTable, source: Stays | Measurements | Episodes, names: Mapping[str, str]) -> TextTable:
    """With `fill_down`, a blank id is that of the row above. The rows of one stay also share their other cells."""
    if not (source.fill_down and source.id):
        return table
    stay_id = names[source.id]
    cells = ", ".join(
        f"coalesce({_filled(cell)}, max({_filled(cell)}) over (partition by file_number, block), {cell}) as {cell}"
        if cell == stay_id or isinstance(source, Stays)
        else cell
        for cell in names.values()
    )
    blocks = f"select *, count({_filled(stay_id)}) over (partition by file_number order by row_number) as block"
    relation = f"(select file_number, row_number, {cells} from ({blocks} from {table.relation}))"
    return replace(table, relation=relation, has_time_columns=False, has_number_columns=False)


def checked_ids(
    database: LandingDatabase,
    table: TextTable,
    study: Study,
    source: Stays | Measurements | Episodes,
    names: Mapping[str, str],
) -> dict[str, str]:
    """Refuses ids that no longer tell people apart. Returns SQL for each id column that needs writing out in full."""
    written_out = {}
    for column in filter(None, (source.id, source.patient if isinstance(source, Stays) else None)):
        cell = names[column]
        patterns = (_SCIENTIFIC, _ROUND_IN_R, _LONG, _LONG_WITH_ZEROS)
        [(n_ids, n_filled, n_scientific, n_round, n_long, n_with_zeros)] = database.rows(
            f"""
            select count({_filled("id")}), coalesce(sum(case when {_filled("id")} is not null then n_rows end), 0),
                {", ".join(f"count(case when {_matches('id', pattern)} then 1 end)" for pattern in patterns)}
            from (select {cell} as id, count({cell}) as n_rows from {table.relation} group by 1)
            """
        )
        if n_scientific > n_round:
            place = _first_row(database, table, f"{_matches(cell, _SCIENTIFIC)} and not {_matches(cell, _ROUND_IN_R)}")
            raise InputError(
                f"{place}: a spreadsheet or other program has rounded the ids in the column {column!r} to scientific "
                "notation, so different people can share one. Export the file again from its source, with the ids as "
                "text."
            )
        if n_with_zeros == n_long >= _MIN_LONG_IDS:
            raise InputError(
                f"{_first_row(database, table, _matches(cell, _LONG))}: the ids in the column {column!r} have only "
                "zeros after their 15th digit, as when a spreadsheet has rounded them. Export the file again from its "
                "source, with the ids as text. If they truly end so, put a letter before each."
            )
        if isinstance(source, Measurements) and source.fill_down is None and 0 < n_filled < table.n_rows:
            is_one_sheet = (source.path, source.sheet) == (study.stays.path, study.stays.sheet)
            # A laboratory's export has blank ids too, for outpatients, but there the other ids repeat.
            if (is_one_sheet or 2 * n_ids > n_filled) and not (source.is_on_server or source.is_in_catalogue):
                place = _first_row(database, table, f"{_filled(cell)} is null")
                raise InputError(
                    f"{place}: {table.n_rows - n_filled:,} rows have no id in "
                    f"the column {column!r}. If a blank id continues the row above, set `fill_down: true` under "
                    f"{'`stays` and ' * is_one_sheet}`measurements`. To leave such rows out, set "
                    "`measurements.fill_down: false`."
                )
        if n_round:
            digits = f"cast(cast(cast({cell} as double) as bigint) as string)"
            written_out[column] = f"case when {_matches(cell, _ROUND_IN_R)} then {digits} else {cell} end"
    return written_out


def _filled(text: str) -> str:
    """SQL that is NULL for a blank cell, also once R, pandas or Stata has written it out."""
    return f"case when lower({text}) not in ('na', 'nan', 'null', '.') then {text} end"


def _matches(text: str, pattern: str) -> str:
    """A test for the regular expression, in SQL that both engines run."""
    return f"(regexp_extract({text}, '{pattern}', 0) <> '')"


def _first_row(database: LandingDatabase, table: TextTable, condition: str) -> str:
    [(file_number, row_number)] = database.rows(
        f"select file_number, row_number from {table.relation} where {condition} order by 1, 2 limit 1"
    )
    return f"{table.files[file_number]}, from row {row_number}"
