"""Fills the raw tables from a study's files. Only numbers that we count ourselves are written into the SQL."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import pandas as pd
import pyarrow as pa

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.inputs.landing.ids import checked_ids, filled_down
from sepsimart.python_assets.inputs.reading.table import TextTable
from sepsimart.python_assets.study.cohort import Measurements, Stays
from sepsimart.python_assets.study.schema import Study


@dataclass(frozen=True)
class _Landed:
    table: TextTable
    n_read: int
    n_unmapped: int = 0
    n_blank: int = 0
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
            }
            for name, source in sources.items()
        ),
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
        stays = self.study.stays
        cells = [(field.id, False, field.column) for field in self.fields if field.column]
        cells += [(field.id, True, field.later_column) for field in self.fields if field.later_column]
        table, (stay_id, patient, *values) = self._read(
            "stays", stays, [stays.id, stays.patient, *(column for *_, column in cells)]
        )
        numbered = f"(select row_number() over (order by file_number, row_number) as stay_row, * from {table.relation})"
        stay_id = f"coalesce({stay_id}, '')" if stays.id else "cast(stay_row as string)"
        self.database.insert(
            "raw_stays", f"select stay_row, file_number, row_number, {stay_id}, {patient} from {numbered}"
        )
        columns, cell = _unpivoted([(field_id, is_later) for field_id, is_later, _ in cells], values)
        self.database.insert(
            "raw_stay_cells",
            f"select stay_row, field_id, is_later, coalesce({cell}, '') from {numbered} cross join {columns}",
        )
        return _Landed(table, table.n_rows)

    def measurements(self, source: Measurements) -> _Landed:
        _refuse_minutes_as_hours(source)
        codes = [(field.id, code) for field in self.fields for code in field.codes]
        return self._long(source, codes) if source.code else self._wide(source, codes)

    def _long(self, source: Measurements, codes: Sequence[tuple[int, str]]) -> _Landed:
        columns = [source.id, source.hours or source.minutes or source.time, source.code, source.value, source.unit]
        table, (stay_id, time, code, value, unit) = self._read("measurements", source, columns)
        counts = dict(self.database.rows(f"select coalesce({code}, ''), count(*) from {table.relation} group by 1"))
        mapped = {_code_key(spelling): field_id for field_id, spelling in codes}
        found = {spelling: mapped[_code_key(spelling)] for spelling in counts if _code_key(spelling) in mapped}
        self.database.register(
            "found_codes",
            pa.table({"spelling": pa.array(found, pa.string()), "field_id": pa.array(found.values(), pa.int32())}),
        )
        self.database.insert(
            "raw_readings",
            f"""
            select file_number, row_number, {stay_id}, field_id,
                coalesce({value}, ''), coalesce({unit}, ''), coalesce({time}, '')
            from {table.relation} join found_codes on {code} = spelling
            """,
        )
        rows_by_code = []
        for field_id, spelling in codes:
            n_rows = sum(counts[written] for written in found if _code_key(written) == _code_key(spelling))
            rows_by_code.append((field_id, spelling, n_rows, "" if n_rows else did_you_mean(spelling, sorted(counts))))
        n_unmapped = sum(n_rows for spelling, n_rows in counts.items() if spelling not in found)
        return _Landed(table, table.n_rows, n_unmapped=n_unmapped, rows_by_code=rows_by_code)

    def _wide(self, source: Measurements, codes: Sequence[tuple[int, str]]) -> _Landed:
        mapped = [source.id, source.hours or source.minutes or source.time, *(code for _, code in codes)]
        table, (stay_id, time, *values) = self._read("measurements", source, mapped)
        columns, cell = _unpivoted([(field_id, False) for field_id, _ in codes], values)
        self.database.insert(
            "raw_readings",
            f"""
            select file_number, row_number, {stay_id}, field_id, {cell}, '', coalesce({time}, '')
            from {table.relation} cross join {columns} where {cell} is not null
            """,
        )
        [filled] = self.database.rows(
            f"select {', '.join(f'count({value})' for value in values)} from {table.relation}"
        )
        n_cells = table.n_rows * len(codes)
        rows_by_code = [(field_id, code, table.n_rows, "") for field_id, code in codes]
        return _Landed(table, n_cells, n_blank=n_cells - sum(filled), rows_by_code=rows_by_code)

    def _read(
        self, key: str, source: Stays | Measurements, columns: Sequence[str | tuple[str, str] | None]
    ) -> tuple[TextTable, list[str]]:
        """The table, and each column's text in SQL: NULL for one that the study does not map."""
        parts = [(column,) if isinstance(column, str) else column or () for column in columns]
        names = {name: f"c{i}" for i, name in enumerate(dict.fromkeys(chain(*parts)))}
        table = self.database.read(source, list(names), key)
        table = filled_down(table, source, names)
        texts = names | checked_ids(self.database, table, self.study, source, names)
        return table, [_joined([texts[name] for name in part]) for part in parts]


def _joined(texts: Sequence[str]) -> str:
    """A date and its time of day become one cell, which stg_date_texts takes apart again."""
    if len(texts) == 2:
        return f"case when {texts[0]} is not null then concat_ws(' @ ', {texts[0]}, {texts[1]}) end"
    return texts[0] if texts else "null"


def _refuse_minutes_as_hours(source: Measurements) -> None:
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", source.hours or "").lower()))
    if any(re.fullmatch("mins?|.*minut.*", word) for word in words) and not words & {"h", "hr", "hrs", "hour", "hours"}:
        raise InputError(
            f"{source.path}: the column {source.hours!r} looks like minutes, but `measurements.hours` names it. "
            "Change that key to `minutes`; if the column does hold hours, rename it."
        )


def _unpivoted(fields: Sequence[tuple[int, bool]], columns: Sequence[str]) -> tuple[str, str]:
    """A relation with a row per column, and the expression that picks that column's cell. Both engines run this."""
    rows = ", ".join(f"({place}, {field_id}, {is_later})" for place, (field_id, is_later) in enumerate(fields))
    choices = " ".join(f"when {place} then {column}" for place, column in enumerate(columns))
    return f"(values {rows}) as mapped (place, field_id, is_later)", f"case place {choices} end"


def _code_key(code: str) -> str:
    return code.strip().lower().removesuffix(".0")
