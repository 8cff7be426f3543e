"""Finds the tables of the published layouts: MIMIC-IV and MEDS."""

import csv
from pathlib import Path

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.catalogue import read_seed
from sepsimart.python_assets.study.sources import SERVER_PREFIXES, Source

_MIMIC_TABLES = {
    **dict.fromkeys(("icustays", "chartevents", "inputevents", "outputevents"), "icu"),
    **dict.fromkeys(("patients", "admissions", "labevents", "prescriptions", "microbiologyevents"), "hosp"),
}
_NOT_NEEDED_FOR_SOFA = ("prescriptions", "microbiologyevents")
_MEDS_FILES = "data/**/*.parquet"


def layout_of(folder: Path) -> str | None:
    """The format of the records in the folder, if it is a published one."""
    if _mimic_file(folder, "icustays"):
        return "mimic_iv"
    return "meds" if any(folder.glob(_MEDS_FILES)) and (folder / "metadata").is_dir() else None


def mimic_tables(path: str, base: Path) -> dict[str, Source]:
    place = base / Path(path).expanduser()
    if path.startswith(SERVER_PREFIXES) or place.is_file():
        return {name: Source(path=path, table=name) for name in _MIMIC_TABLES}
    _require_folder(place)
    files = {name: _mimic_file(place, name) for name in _MIMIC_TABLES}
    if absent := [name for name, file in files.items() if not file and name not in _NOT_NEEDED_FOR_SOFA]:
        listed = ", ".join(f"{_MIMIC_TABLES[name]}/{name}" for name in absent)
        raise InputError(f"records.path: {path} lacks {listed} of MIMIC-IV, as .csv.gz, .csv or .parquet.")
    return {name: Source(path=str(Path(path, file))) for name, file in files.items() if file}


def mimic_items(dbt: Path | None) -> list[dict[str, str]]:
    """The seed of item ids, or the seed of that name in the study's own dbt folder."""
    ours = read_seed("records/mimic_iv_items")
    if not (file := next(dbt.glob("seeds/**/mimic_iv_items.csv"), None) if dbt else None):
        return ours
    try:
        rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines(), restval=""))
    except (OSError, UnicodeError, csv.Error):
        raise InputError(f"{file}: it cannot be read as CSV in UTF-8.") from None
    if not rows or any(row.keys() != ours[0].keys() for row in rows):
        raise InputError(f"{file}: it needs at least one row, and exactly the columns {', '.join(ours[0])}.")
    return [{column: cell.strip() for column, cell in row.items()} for row in rows]


def meds_events(path: str, base: Path) -> Source:
    place = base / Path(path).expanduser()
    _require_folder(place)
    if not any(place.glob(_MEDS_FILES)):
        raise InputError(f"records.path: {path} has no Parquet files in its folder `data`, as a MEDS dataset does.")
    return Source(path=str(Path(path, _MEDS_FILES)))


def _require_folder(place: Path) -> None:
    if not place.is_dir():
        raise InputError(f"records.path: there is no folder {place}. Paths are relative to the study file.")


def _mimic_file(folder: Path, table: str) -> str | None:
    """The table's file or pattern, inside its module's folder or not. Parquet comes first, since it is read fastest."""
    endings = (".parquet", "/**/*.parquet", ".csv", ".csv.gz")
    patterns = (f"{module}{table}{ending}" for ending in endings for module in (f"{_MIMIC_TABLES[table]}/", ""))
    return next((pattern for pattern in patterns if any(map(Path.is_file, folder.glob(pattern)))), None)
