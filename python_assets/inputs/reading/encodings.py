"""Says where and why a text file is not in the one encoding that it is read in. Nothing here changes how it is read."""

import codecs
import csv
import io
from contextlib import suppress
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.files import InputFile

_UNDECODABLE = "\udfff"  # no text holds half a surrogate pair
codecs.register_error("sepsimart.mark", lambda error: (_UNDECODABLE, error.end))  # type: ignore[attr-defined]

_AS_COMMAS = str.maketrans(";\t|", ",,,")
_MIXED = "Export it again in one encoding, or save each part as UTF-8 before you join them."
_SETTINGS = {
    "stays": "`stays.encoding` (for `init`, --encoding)",
    "measurements": "`measurements.encoding` (for `init`, --measurements-encoding)",
}
# Windows-1252 and Latin-1 have a character for nearly every byte, so they decode UTF-8's ü without complaint, as Ã¼.
_WESTERN = ("cp1252", "iso8859-1", "iso8859-15")


def decoding_error(stream: BinaryIO, encoding: str | None, file: InputFile) -> InputError:
    """The error for a file that failed to decode. It names the first row that fails."""
    lines = io.TextIOWrapper(stream, encoding or "utf-8", "sepsimart.mark", newline="")
    number, had_accents = 1, False
    with suppress(UnicodeError, csv.Error, OSError):
        for row in map("".join, csv.reader(line.translate(_AS_COMMAS) for line in lines)):
            if _UNDECODABLE in row:
                break
            number, had_accents = number + 1, had_accents or not row.isascii()
    if had_accents and codecs.lookup(encoding or "utf-8").name.startswith("utf-8"):
        return InputError(
            f"{file.name}, row {number}: it mixes encodings, as this row is not UTF-8 like those above. {_MIXED}"
        )
    return other_encoding_error(number, encoding, file)


def other_encoding_error(row: int, encoding: str | None, file: InputFile) -> InputError:
    fix = "Save it as UTF-8"
    if setting := _SETTINGS.get(file.key):
        fix += (
            f", or set {setting}: windows-1252 for Excel's CSV in western Europe and the Americas, or utf-16 for "
            "Excel's Unicode Text"
        )
    return InputError(f"{file.name}, row {row}: it is not text in {encoding or 'UTF-8'}. {fix}.")


def refuse_garbled_cells(rows: pa.Table, encoding: str | None, file: InputFile) -> None:
    """Refuses cells that are UTF-8 in a file read as Windows-1252. `rows` has `row_number`, then the cells."""
    if encoding and codecs.lookup(encoding).name in _WESTERN:
        garbled = f"[ÂÃÎ][{bytes(range(0x80, 0xC0)).decode(encoding, 'ignore')}]"
        found = [rows["row_number"].filter(pc.match_substring_regex(cells, garbled)) for cells in rows.columns[1:]]
        if numbers := [matching[0].as_py() for matching in found if len(matching)]:
            raise InputError(
                f"{file.name}, row {min(numbers)}: this row is UTF-8, not {encoding}. If the whole file is, remove "
                f"{_SETTINGS[file.key]}. Otherwise it mixes encodings. {_MIXED}"
            )
