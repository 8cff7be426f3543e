"""Lands the records in any format. Their stays, and a hospital's own readings, go the way of any study's files."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.inputs.landing.raw_tables import land_files
from sepsimart.python_assets.inputs.landing.records.meds import MedsStays, land_meds
from sepsimart.python_assets.inputs.landing.records.mimic_iv import land_mimic_iv
from sepsimart.python_assets.inputs.landing.records.source import Landed
from sepsimart.python_assets.inputs.landing.records.tables import land_episodes
from sepsimart.python_assets.inputs.landing.rows import code_key
from sepsimart.python_assets.inputs.landing.units import unit_conversions
from sepsimart.python_assets.study.concepts import DRUGS, VENTILATION, rate_unit
from sepsimart.python_assets.study.record_rules import in_its_keys
from sepsimart.python_assets.study.record_tables import Episodes
from sepsimart.python_assets.study.records import Records
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.sources import Source
from sepsimart.python_assets.study.units import unit_key

_RATE_UNITS = """
    select field_id, unit from raw_mimic_infusions
    union select field_id, unit from raw_meds_events
    union select field_id, raw_unit from raw_episodes
"""
_READING_UNITS = "(select field_id, unit as raw_unit, '' as raw_value from raw_item_readings)"


def land_records(
    database: DuckDBLanding, study: Study, records: Records, fields: Sequence[Field]
) -> dict[str, pd.DataFrame]:
    """Fill the bulk tables, and return the small ones that account for them."""
    sources = records.sources
    concepts = [field for field in fields if field.role == "record" and field.codes]
    in_files = [field for field in concepts if records.is_own and field.name not in (*DRUGS, *VENTILATION)]
    elsewhere = [field for field in concepts if field not in in_files]
    as_files = {"records": None, "stays": sources.pop("stays"), "measurements": sources.pop("measurements", None)}
    of_stays = MedsStays(**vars(database)) if records.format == "meds" else database
    try:
        tables = land_files(of_stays, study.model_copy(update=as_files), [f for f in fields if f not in elsewhere])
        landed = {name: _land(database, study, name, source, elsewhere) for name, source in sources.items()}
    except InputError as error:
        raise InputError(in_its_keys(study, str(error))) from None
    more = {
        "raw_sources": pd.DataFrame(_source_row(name, sources[name], part) for name, part in landed.items()),
        "raw_files": pd.DataFrame(
            {"source": name, "file_number": number, "file": file}
            for name, part in landed.items()
            for number, file in enumerate(part.files)
        ),
        "raw_codes": pd.DataFrame(_code_rows(records, elsewhere, list(landed.values()))),
        "study_units": unit_conversions(database, elsewhere, [_READING_UNITS]),
    }
    tables |= {name: pd.DataFrame([*_rows(tables[name]), *_rows(rows)]) for name, rows in more.items()}
    return tables | {"study_rate_units": pd.DataFrame(_rate_units(database, concepts))}


def _rows(frame: pd.DataFrame) -> list[dict[str, object]]:
    return [{str(column): cell for column, cell in row.items()} for row in frame.to_dict("records")]


def _land(database: DuckDBLanding, study: Study, name: str, source: Source, concepts: Sequence[Field]) -> Landed:
    if isinstance(source, Episodes):
        return land_episodes(database, name, source, concepts, study)
    return (land_meds if name == "events" else land_mimic_iv)(database, name, source, concepts)


def _source_row(name: str, source: Source, landed: Landed) -> dict[str, object]:
    return {
        "source": name,
        "description": f"{source.path} ({source.table})" if source.table else source.path,
        "decimal_mark": source.decimal,
        "date_order": source.date_format,
        "n_read": landed.n_read,
        "n_unmapped": landed.n_read - landed.n_landed,
        **dict.fromkeys(("n_blank", "n_left_out", "n_absent_values"), 0),
    }


def _code_rows(records: Records, concepts: Sequence[Field], landed: Sequence[Landed]) -> Iterator[dict[str, object]]:
    """Only the codes that the study file gives must occur. An extract may well lack a rare item of the seed."""
    counts = sum((Counter(part.rows_by_code) for part in landed), Counter[str]())
    for field in concepts:
        for code in own.codes if (own := records.concepts.get(field.name)) else ():
            n_rows = counts[code_key(code)]
            nearest = "" if n_rows or not records.is_own else did_you_mean(code, sorted(counts))
            yield {"field_id": field.id, "code": code, "n_rows": n_rows, "suggestion": nearest}


def _rate_units(database: DuckDBLanding, concepts: Sequence[Field]) -> Iterator[dict[str, object]]:
    """The rows of study_rate_units. A row without a unit has the one that the study or the seed declares."""
    drugs = {field.id: field for field in concepts if field.name in DRUGS}
    for field_id, spelling in sorted({*database.rows(_RATE_UNITS), *((field_id, "") for field_id in drugs)}, key=str):
        if field := drugs.get(field_id):
            meanings = {unit_key(written): unit for written, unit in field.unit_spellings.items()}
            if found := rate_unit(field.name, meanings.get(unit_key(spelling), spelling or field.declared_unit or "")):
                unit, power = found
                factors = {"multiply_by": unit.multiply_by, "divide_by": unit.divide_by, "weight_power": power}
                yield {"field_id": field_id, "spelling": spelling, **factors}
