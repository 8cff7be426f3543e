"""Lands MIMIC-IV: of its large tables, only the rows of the items that the study reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
from duckdb.sqltypes import VARCHAR

from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.inputs.landing.records.source import Landed, insert, open_typed
from sepsimart.python_assets.inputs.reading.cells import as_text
from sepsimart.python_assets.inputs.reading.typed import Kind
from sepsimart.python_assets.study.concepts import DRUGS, TEXTS
from sepsimart.python_assets.study.sources import Source

_Columns = Mapping[str, tuple[str, Kind]]
"""By column of the raw table, MIMIC's column and its kind."""

_PATIENT: _Columns = {"patient_id": ("subject_id", "id")}
_ADMISSION: _Columns = {**_PATIENT, "admission_id": ("hadm_id", "id")}
_STAY: _Columns = {"stay_id": ("stay_id", "id")}
_READING: _Columns = {"observed_at": ("charttime", "timestamp"), "unit": ("valueuom", "untrimmed")}
_RESULT: _Columns = {**_READING, "value": ("valuenum", "double"), "label": ("value", "untrimmed")}
_TABLES: dict[str, tuple[str, _Columns]] = {
    "chartevents": ("raw_item_readings", {**_STAY, **_RESULT, "entered_at": ("storetime", "timestamp")}),
    "labevents": ("raw_item_readings", {**_ADMISSION, **_RESULT, "specimen_id": ("specimen_id", "id")}),
    "outputevents": ("raw_item_readings", {**_STAY, **_READING, "value": ("value", "double")}),
    "inputevents": (
        "raw_mimic_infusions",
        {
            **_STAY,
            "started_at": ("starttime", "timestamp"),
            "ended_at": ("endtime", "timestamp"),
            "rate": ("rate", "double"),
            "unit": ("rateuom", "text"),
            "weight": ("patientweight", "double"),
        },
    ),
    "patients": (
        "raw_mimic_patients",
        {
            **_PATIENT,
            "sex": ("gender", "text"),
            "anchor_age": ("anchor_age", "double"),
            "anchor_year": ("anchor_year", "double"),
            "died_on": ("dod", "timestamp"),
        },
    ),
    "admissions": (
        "raw_mimic_admissions",
        {
            **_ADMISSION,
            "discharged_at": ("dischtime", "timestamp"),
            "died_at": ("deathtime", "timestamp"),
            "expire_flag": ("hospital_expire_flag", "double"),
        },
    ),
    "prescriptions": (
        "raw_mimic_prescriptions",
        {
            **_ADMISSION,
            "started_at": ("starttime", "timestamp"),
            "ended_at": ("stoptime", "timestamp"),
            "drug": ("drug", "text"),
            "drug_type": ("drug_type", "text"),
            "route": ("route", "text"),
        },
    ),
    "microbiologyevents": (
        "raw_mimic_cultures",
        {
            **_PATIENT,
            "culture_id": ("micro_specimen_id", "id"),
            "taken_on": ("chartdate", "timestamp"),
            "taken_at": ("charttime", "timestamp"),
            "specimen": ("spec_type_desc", "text"),
            "organism": ("org_name", "text"),
            "organism_item": ("org_itemid", "double"),
        },
    ),
}
_BY_ITEM = ("raw_item_readings", "raw_mimic_infusions")


def has_label(field: Field) -> bool:
    """Whether the text of its readings is needed. A verbal score's text tells of a tube."""
    return field.name in (*TEXTS, "gcs_verbal")


def land_mimic_iv(database: DuckDBLanding, name: str, source: Source, concepts: Sequence[Field]) -> Landed:
    target, columns = _TABLES[name]
    wanted = dict(columns.values())
    table = open_typed(database, source, wanted | {"itemid": "bigint"} if target in _BY_ITEM else wanted, name)
    cells = {column: f'given."{its}"' for column, (its, _) in columns.items()}
    rows = f"{table.relation} as given"
    if target in _BY_ITEM:
        listed = [(field, code) for field in concepts for code in field.codes]
        items = [
            {"itemid": int(code), "field_id": field.id, "code_number": number, "has_label": has_label(field)}
            for number, (field, code) in enumerate(listed)
            if (field.name in DRUGS) == (name == "inputevents")
        ]
        if not items:
            return Landed(table.files, table.n_rows, 0)
        database.register("items", pa.Table.from_pylist(items))
        chosen = ", ".join(str(item["itemid"]) for item in items)
        rows = f"(from {table.relation} where itemid in ({chosen})) as given join items using (itemid)"
        cells |= {"field_id": "field_id", "code_number": "code_number", "unit": f"coalesce({cells['unit']}, '')"}
        cells |= {key: as_text(cells[key], VARCHAR) for key in cells.keys() & {"label"}}
        cells |= {key: f"case when has_label then {cells[key]} end" for key in cells.keys() & {"label", "entered_at"}}
    selected = ", ".join(f'{cell} as "{column}"' for column, cell in cells.items())
    with table.reading():
        query = f"select '{name}' as source, file_number, row_number, {selected} from {rows}"
        landed = Landed(table.files, table.n_rows, insert(database, target, query))
    if target not in _BY_ITEM:
        return landed
    counts = database.rows(f"select code_number, count(*) from {target} where source = '{name}' group by 1")
    return replace(landed, rows_by_code={listed[number][1]: n_rows for number, n_rows in counts})
