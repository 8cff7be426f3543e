"""Lands a MEDS dataset that has the codes and columns of MIMIC-IV's MEDS form."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.inputs.landing.records.mimic_iv import has_label
from sepsimart.python_assets.inputs.landing.records.source import Landed, insert, open_typed
from sepsimart.python_assets.inputs.landing.rows import code_key
from sepsimart.python_assets.inputs.reading.table import TextTable
from sepsimart.python_assets.inputs.reading.typed import Kind
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.concepts import DRUGS
from sepsimart.python_assets.study.sources import Source

_COLUMNS: dict[str, Kind] = {
    **dict.fromkeys(("subject_id", "hadm_id", "icustay_id", "order_id"), "id"),
    **dict.fromkeys(("code", "text_value", "unit"), "text"),
    "time": "timestamp",
    "numeric_value": "double",
}
_STAY = "ICU_ADMISSION"
_READINGS = ("LAB", "SUBJECT_FLUID_OUTPUT")
_INFUSIONS = ("INFUSION_START", "INFUSION_END")
_FACTS = ("ICU_DISCHARGE", "HOSPITAL_DISCHARGE", "MEDS_BIRTH", "MEDS_DEATH", "GENDER", "SUBJECT_WEIGHT_AT_INFUSION")
_CODES = pa.schema(
    dict.fromkeys(("code", "kind", "detail", "code_unit"), pa.string())
    | {"field_id": pa.int32(), "code_number": pa.int32(), "has_label": pa.bool_()}
)


@dataclass(frozen=True)
class MedsStays(DuckDBLanding):
    """Gives the admissions to intensive care as a table of stays."""

    def read(self, source: Source, columns: Sequence[str], key: str) -> TextTable:
        table = open_typed(self, source, dict.fromkeys([*columns, "code"], "text"), key)
        cells = "".join(f", {quoted(column, chr(34))} as c{i}" for i, column in enumerate(columns))
        with table.reading():
            self.connection.execute(
                f"create or replace temp table meds_stays as select file_number, row_number{cells} "
                f"from {table.relation} where split_part(code, '//', 1) = '{_STAY}'"
            )
        [(n_rows,)] = self.rows("select count(*) from meds_stays")
        return TextTable("meds_stays", table.files, n_rows)


def land_meds(database: DuckDBLanding, name: str, source: Source, concepts: Sequence[Field]) -> Landed:
    table = open_typed(database, source, _COLUMNS, name)
    with table.reading():
        counting = f"select coalesce(code, ''), count(*) from {table.relation} group by 1"
        counts: dict[str, int] = dict(database.rows(counting))
    listed = [(field, code_key(code)) for field in concepts for code in field.codes]
    numbers = {code: number for number, (_, code) in enumerate(listed)}
    codes: list[dict[str, object]] = []
    rows_by_code = Counter[str]()
    for code, n_rows in counts.items():
        kind, detail, unit, *_ = [*code.split("//", 2), "", ""]
        # A concept names an item, as in LAB//50912//mg/dL, or a whole code.
        number = numbers.get(code_key(code), numbers.get(code_key(detail)) if kind in _READINGS + _INFUSIONS else None)
        if kind in _FACTS:
            codes.append({"code": code, "kind": kind, "detail": detail})
        elif number is not None and kind != _STAY and (listed[number][0].name in DRUGS) == (kind in _INFUSIONS):
            field, mapped = listed[number]
            rows_by_code[mapped] += n_rows
            codes.append(
                {"code": code, "kind": kind if kind in _INFUSIONS else "reading", "has_label": has_label(field)}
                | {"code_unit": None if unit in ("", "UNK") else unit, "field_id": field.id, "code_number": number}
            )
    database.register("codes", pa.Table.from_pylist(codes, _CODES))
    shared = f"""
        '{name}' as source, file_number, row_number, subject_id as patient_id, hadm_id as admission_id,
        icustay_id as stay_id, field_id, code_number, "time" as observed_at, numeric_value as "value",
        coalesce(code_unit, unit, '') as unit from {table.relation} join codes using (code)
    """
    with table.reading():
        label = "case when has_label then text_value end as label"
        n_landed = insert(database, "raw_item_readings", f"select {label}, {shared} where kind = 'reading'")
        n_landed += insert(
            database, "raw_meds_events", f"select kind, detail, order_id, {shared} where kind <> 'reading'"
        )
    n_stays = sum(n_rows for code, n_rows in counts.items() if code.split("//")[0] == _STAY)
    return Landed(table.files, table.n_rows - n_stays, n_landed, rows_by_code)
