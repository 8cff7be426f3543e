"""Finds the spellings of units that a study's files hold, and says how each converts to its variable's unit."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.study.catalogue import Unit, find_unit, needs_unit, own_unit, units_of
from sepsimart.python_assets.study.units import parse_unit, unit_key

# Up to 40 characters after a number, whose digits and decimal mark may be full-width ones.
_AFTER_NUMBER = "[0-9\uff10-\uff19]([^0-9\uff10-\uff19.,\uff0e\uff0c].{0,40})$"


def unit_conversions(
    database: LandingDatabase, fields: Sequence[Field], tables: Sequence[str] = ("raw_stay_cells", "raw_readings")
) -> pd.DataFrame:
    """The table study_units. The spelling '' is for a value that comes without a unit."""
    found = _spellings_in_files(database, tables)
    rows = [
        (field.id, spelling, unit.multiply_by, unit.divide_by, unit.subtract_first)
        for field in fields
        for spelling in sorted({"", *field.unit_words, *found[field.id]})
        if (unit := _unit(field, spelling))
    ]
    return pd.DataFrame(rows, columns=["field_id", "spelling", "multiply_by", "divide_by", "subtract_first"])


def _spellings_in_files(database: LandingDatabase, tables: Sequence[str]) -> dict[int, set[str]]:
    """By field: the texts of its unit column, and whatever might be a unit after the number in a cell."""
    found: dict[int, set[str]] = defaultdict(set)
    for table in map(database.table, tables):
        for field_id, unit, after_number in database.rows(
            f"""
            select distinct field_id, raw_unit, regexp_extract(raw_value, '{_AFTER_NUMBER}', 1)
            from (select distinct field_id, raw_unit, raw_value from {table}) as texts
            """
        ):
            found[field_id] |= {unit, *_phrases(after_number)}
    return found


def _phrases(text: str) -> Iterator[str]:
    """Each run of words, since a laboratory's flag or mark may stand beside the unit, as in `4.8* mmol/L H`."""
    words = text.split()
    for start, end in combinations(range(len(words) + 1), 2):
        phrase = " ".join(words[start:end]).strip("*!†‡")
        if any(character.isalpha() or character in "%℃℉" for character in phrase):
            yield from (phrase, unicodedata.normalize("NFKC", phrase))


def _unit(field: Field, spelling: str) -> Unit | None:
    marker = field.marker
    if not marker:
        return Unit("") if spelling in ("", *field.unit_words) else None
    meanings = {unit_key(written): unit for written, unit in field.unit_spellings.items()}
    spelling = meanings.get(unit_key(spelling), spelling.strip())
    if not marker.of:
        return own_unit(marker.unit, spelling or marker.unit)
    declared = find_unit(marker.of, field.declared_unit or "")
    if not spelling:
        return declared or (None if needs_unit(marker.of) else units_of(marker.of)[0])
    if declared and declared.bare_name and parse_unit(spelling) == parse_unit(declared.bare_name):
        return declared
    return find_unit(marker.of, spelling)
