"""Tells the user which spellings of a unit column are unknown, without showing what may be a patient's data."""

import re

import duckdb

# More spellings than this are no units, but a column of notes or names mapped by mistake.
MAX_SPELLINGS = 8
MIN_STAYS_TO_SHOW = 3
MAX_LENGTH = 30


def unknown_unit_advice(connection: duckdb.DuckDBPyConnection, marker: str) -> str:
    """Needs only the published table input_issues."""
    found = connection.execute(
        """
        select unknown_unit, count(distinct stay_id), min(row_number) from input_issues
        where field = ? and reason = 'unknown_unit' group by 1 order by count(*) desc, 1
        """,
        [marker],
    ).fetchall()
    written = [row for row in found if row[0].strip()]
    advice = [f"Set `markers.{marker}.unit` for the values that come without one."] * (len(written) < len(found))
    if len(written) > MAX_SPELLINGS:
        advice.append(f"Its unit column holds {len(written)} unknown texts. Is that the right column?")
    elif written:
        shown = ", ".join(
            f"{spelling!r} (row {row})" if _is_safe(spelling, n_stays) else f"the text in row {row}"
            for spelling, n_stays, row in written
        )
        advice.append(
            f"The unit of {marker} is unknown or ambiguous in {shown}. Say what each means, as in "
            f"`markers.{marker}.unit_spellings: {{'SPELLING': UNIT}}`."
        )
    return " ".join(advice)


def _is_safe(spelling: str, n_stays: int) -> bool:
    """A unit is short, recurs, and holds nothing like an id or a date."""
    return n_stays >= MIN_STAYS_TO_SHOW and len(spelling) <= MAX_LENGTH and not re.search(r"(\d\D?){5}", spelling)
