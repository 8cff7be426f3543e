"""Fills the raw tables from a study's files. No text of the user's is written into the SQL."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import pandas as pd
import pyarrow as pa

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.landing.fields import TIME_WORDS, Field, study_fields
from sepsimart.python_assets.inputs.landing.ids import checked_ids, filled_down
from sepsimart.python_assets.inputs.landing.rows import code_key, kept_rows, with_visit_numbers
from sepsimart.python_assets.inputs.landing.units import unit_conversions
from sepsimart.python_assets.inputs.landing.visits import refuse_events_at_other_visits
from sepsimart.python_assets.inputs.reading.table import TextTable
from sepsimart.python_assets.inputs.reading.typed_readings import TIME_COLUMNS, time_columns, typed_value
from sepsimart.python_assets.study.cohort import Measurements, Stays
from sepsimart.python_assets.study.concepts import DRUGS, VENTILATION
from sepsimart.python_assets.study.record_tables import Episodes
from sepsimart.python_assets.study.schema import Study

Column = str | tuple[str, str] | None
# What says a unit of time in a column's name, whose words are joined by spaces.
_NAMES_OF_TIMES = {
    "hours": r"\b(hrs|hours?|stunden|heures|horas)\b",
    "minutes": r"\bmins?\b|minut",
    "seconds": r"\b(s|secs?|second[es]+|sekunden|segundos)\b",
    "days": r"\b(days|tage|jours|dias)\b|^(study |icu |hospital )?day$",
}


@dataclass(frozen=True)
class _Landed:
    table: TextTable
    n_read: int
    n_unmapped: int = 0
    n_blank: int = 0
    n_left_out: int = 0
    n_absent_values: int = 0
    rows_by_code: Sequence[tuple[int, str, int, str]] = ()


def land_files(database: LandingDatabase, study: Study, fields: Sequence[Field]) -> dict[str, pd.DataFrame]:
    """Fill the bulk tables, and return the small ones that account for them."""
    lander = _Lander(database, study, fields)
    sources, landed, problems = study.sources, {}, []
    for name, source in sources.items():
        try:
            landed[name] = lander.measurements(source) if isinstance(source, Measurements) else lander.stays()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return {
        "raw_sources": pd.DataFrame(
            {
                "source": name,
                "description": source.path,
                "decimal_mark": source.decimal,
                "date_order": source.date_format,
                "n_read": landed[name].n_read,
                "n_unmapped": landed[name].n_unmapped,
                "n_blank": landed[name].n_blank,
                "n_left_out": landed[name].n_left_out,
                "n_absent_values": landed[name].n_absent_values,
            }
            for name, source in sources.items()
        ),
        "study_units": unit_conversions(database, fields),
        "raw_files": pd.DataFrame(
            [(name, *file) for name, part in landed.items() for file in enumerate(part.table.files)],
            columns=["source", "file_number", "file"],
        ),
        "raw_codes": pd.DataFrame(
            [row for part in landed.values() for row in part.rows_by_code],
            columns=["field_id", "code", "n_rows", "suggestion"],
        ),
    }


@dataclass(frozen=True)
class _Lander:
    database: LandingDatabase
    study: Study
    fields: Sequence[Field]

    def stays(self) -> _Landed:
        stays, cells = self.study.stays, _stay_cells(self.fields)
        table, (stay_id, patient, visit, *texts) = read_columns(
            self.database, self.study, "stays", stays, _stay_columns(stays, self.fields)
        )
        value, unit = _by_place(texts[: len(cells)]), _by_place(texts[len(cells) :])
        visits = with_visit_numbers(self.database, table, visit, self.study)
        by_role = {field.role: text for (field, *_), text in zip(cells, texts, strict=False)}
        if stays.visit and (outcome := by_role.get("outcome") or by_role.get("event_date")):
            keep = {str(f.column): text for (f, *_), text in zip(cells, texts, strict=False) if f.role == "keep"}
            refuse_events_at_other_visits(self.database, self.study, visits, stay_id, outcome, keep)
        numbered = f"(select row_number() over (order by file_number, row_number) as stay_row, * from {visits})"
        stay_id = f"coalesce({stay_id}, '')" if stays.id else "cast(stay_row as string)"
        self.database.insert(
            "raw_stays", f"select stay_row, file_number, row_number, {stay_id}, {patient}, visit_number from {numbered}"
        )
        columns = _places(
            [(field.id, is_later, field.role == "keep", field.visit_number) for field, is_later, _ in cells],
            "field_id, is_later, is_keep, wanted_visit",
        )
        # A later visit's row need not repeat what `keep` asks for, such as the ward.
        self.database.insert(
            "raw_stay_cells",
            f"""
            select stay_row, field_id, is_later, coalesce({value}, ''), coalesce({unit}, '')
            from {numbered} cross join {columns}
            where visit_number = wanted_visit or (is_keep and {value} is not null)
            """,
        )
        return _Landed(table, table.n_rows)

    def measurements(self, source: Measurements) -> _Landed:
        _refuse_other_unit_of_time(source)
        codes = [(field.id, code) for field in self.fields for code in field.codes]
        table, (stay_id, when, entered, *texts) = read_columns(
            self.database, self.study, "measurements", source, _reading_columns(source, self.fields)
        )
        n_mapped = len(texts) - len(source.keep)
        kept, absent = kept_rows(self.database, table, texts[n_mapped:], source.keep)
        times = ", ".join(TIME_COLUMNS) if table.has_time_columns else time_columns(raw_time=f"coalesce({when}, '')")
        draw = f"file_number, row_number, {stay_id}, {times}, coalesce({entered}, '')"
        landed = (self._long if source.code else self._wide)(kept, draw, texts[:n_mapped], codes)
        n_left_out = (table.n_rows - kept.n_rows) * (1 if source.code else len(codes))
        return replace(landed, n_read=landed.n_read + n_left_out, n_left_out=n_left_out, n_absent_values=absent)

    def _long(self, table: TextTable, draw: str, texts: Sequence[str], codes: Sequence[tuple[int, str]]) -> _Landed:
        code, value, unit = texts
        counts = dict(self.database.rows(f"select coalesce({code}, ''), count(*) from {table.relation} group by 1"))
        spellings = defaultdict(list)
        for spelling in counts:
            spellings[code_key(spelling)].append(spelling)
        # By spelling and field, since one code can hold both pressures, as 96/52.
        found = {
            (spelling, field_id): place
            for place, (field_id, mapped) in enumerate(codes)
            for spelling in spellings[code_key(mapped)]
        }
        self.database.register(
            "found_codes",
            pa.Table.from_pylist(
                [{"spelling": key[0], "field_id": key[1], "code_number": place} for key, place in found.items()],
                pa.schema({"spelling": pa.string(), "field_id": pa.int32(), "code_number": pa.int32()}),
            ),
        )
        value, number = self._value(table, [value])
        self.database.insert(
            "raw_readings",
            f"""
            select {draw}, field_id, code_number, coalesce({value}, ''), coalesce({unit}, ''), {number}
            from {table.relation} join found_codes on {code} = spelling
            """,
        )
        rows_by_code = []
        for field_id, mapped in codes:
            n_rows = sum(counts[spelling] for spelling in spellings[code_key(mapped)])
            rows_by_code.append((field_id, mapped, n_rows, "" if n_rows else did_you_mean(mapped, sorted(counts))))
        n_unmapped = sum(counts[spelling] for spelling in counts.keys() - {spelling for spelling, _ in found})
        n_repeated = sum(counts[spelling] for spelling, _ in found) + n_unmapped - sum(counts.values())
        return _Landed(table, table.n_rows + n_repeated, n_unmapped=n_unmapped, rows_by_code=rows_by_code)

    def _wide(self, table: TextTable, draw: str, texts: Sequence[str], codes: Sequence[tuple[int, str]]) -> _Landed:
        columns = _places([(field_id,) for field_id, _ in codes], "field_id")
        value, number = self._value(table, texts)
        self.database.insert(
            "raw_readings",
            f"""
            select {draw}, field_id, place, {value}, '', {number}
            from {table.relation} cross join {columns} where {value} is not null
            """,
        )
        [(n_filled,)] = self.database.rows(f"select count(*) from {self.database.table('raw_readings')}")
        n_cells = table.n_rows * len(codes)
        rows_by_code = [(field_id, code, table.n_rows, "") for field_id, code in codes]
        return _Landed(table, n_cells, n_blank=n_cells - n_filled, rows_by_code=rows_by_code)

    def _value(self, table: TextTable, columns: Sequence[str]) -> tuple[str, str]:
        """SQL for `raw_value` and `number`, from the one column of values or from that of a row of `_places`."""
        if not (table.has_number_columns and self.study.measurements and all(map(str.isidentifier, columns))):
            return _by_place(columns), "cast(null as double)"
        missing = self.study.measurements.missing
        # A level, or a code such as -999, is recognised by its text.
        by_text = [
            field.id
            for field in self.fields
            if field.kind != "number" or field.meanings.keys() - {"missing"} or _has_digit(missing, field)
        ]
        numbers, texts = ([f"{column}_{part}" for column in columns] for part in ("number", "text"))
        return typed_value(_by_place(numbers), _by_place(texts), f"not list_contains({by_text}::int[], field_id)")


def _has_digit(missing: Iterable[str], field: Field) -> bool:
    return any(map(str.isdigit, "".join([*missing, *field.meanings.get("missing", ())])))


def _stay_cells(fields: Sequence[Field]) -> list[tuple[Field, bool, Column]]:
    """Each field that has a column of the stays, whether that holds its later value, and the column."""
    cells: list[tuple[Field, bool, Column]] = [(field, False, field.column) for field in fields if field.column]
    return cells + [(field, True, field.later_column) for field in fields if field.later_column]


def _stay_columns(stays: Stays, fields: Sequence[Field]) -> list[Column]:
    cells = _stay_cells(fields)
    mapped = [*(column for *_, column in cells), *(field.unit_column for field, *_ in cells)]
    return [stays.id, stays.patient, stays.visit, *mapped]


def _reading_columns(source: Measurements, fields: Sequence[Field]) -> list[Column]:
    codes = [code for field in fields if field.record_concept not in (*DRUGS, *VENTILATION) for code in field.codes]
    mapped = [source.code, source.value, source.unit] if source.code else codes
    return [source.id, source.time_column, source.entered, *mapped, *source.keep]


def _columns_of_scenarios(study: Study, key: str) -> dict[str, str]:
    """Each column of this table that a scenario needs, and the scenario's name."""
    needed: dict[str, str] = {}
    for name, scenario in study.scenario_studies.items():
        columns = _stay_columns(scenario.stays, study_fields(scenario)) if key == "stays" else []
        if key == "measurements" and scenario.measurements:
            columns = _reading_columns(scenario.measurements, study_fields(scenario))
        needed |= dict.fromkeys(chain(*map(_parts, columns)), name)
    return needed


def _parts(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column or ()


def read_columns(
    database: LandingDatabase,
    study: Study,
    key: str,
    source: Stays | Measurements | Episodes,
    columns: Sequence[Column],
) -> tuple[TextTable, list[str]]:
    """The table, and each column's text in SQL: NULL for one that the study does not map.

    The columns of its scenarios are read with them, so that the table is read only once.
    """
    parts = list(map(_parts, columns))
    names = {name: f"c{i}" for i, name in enumerate(dict.fromkeys(chain(*parts)))}
    more = {column: scenario for column, scenario in _columns_of_scenarios(study, key).items() if column not in names}
    try:
        table = filled_down(database.read(source, [*names, *more], key), source, names)
    except InputError as error:
        owners = (f"\nThe scenario {name!r} reads {c!r}." for c, name in more.items() if f"{c!r}" in str(error))
        raise InputError("".join([str(error), *owners])) from None
    texts = names | checked_ids(database, table, study, source, names)
    return table, [_joined([texts[name] for name in part]) for part in parts]


def _joined(texts: Sequence[str]) -> str:
    """A date and its time of day become one cell, which stg_date_texts takes apart again."""
    if len(texts) == 2:
        return f"case when {texts[0]} is not null then concat_ws(' @ ', {texts[0]}, {texts[1]}) end"
    return texts[0] if texts else "null"


def _refuse_other_unit_of_time(source: Measurements) -> None:
    for unit, column in source.offsets.items():
        words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())
        named = [other for other, pattern in _NAMES_OF_TIMES.items() if re.search(pattern, " ".join(words))]
        if named and unit not in named and not set(words) & set(TIME_WORDS[unit]):
            raise InputError(
                f"{source.path}: the column {column!r} looks like {named[0]}, but `measurements.{unit}` names it. "
                f"Change that key to `{named[0]}`; if the column does hold {unit}, rename it."
            )


def _places(rows: Sequence[tuple[int, ...]], names: str) -> str:
    """A relation with a row per column. Joined to a table, it gives a row per cell on both engines."""
    values = ", ".join(f"({place}, {', '.join(map(str, row))})" for place, row in enumerate(rows))
    return f"(values {values}) as mapped (place, {names})"


def _by_place(columns: Sequence[str]) -> str:
    """The cell of the column that a row of `_places` stands for."""
    if len(columns) == 1:
        return columns[0]
    return f"case place {' '.join(f'when {place} then {column}' for place, column in enumerate(columns))} end"
