"""Every shareable form that a study has given out. The record is as private as the warehouse, and is never pruned.

Each form is one zip file that never changes: its tables, the patients who came, went or changed since the form
before, and those of its scenarios. It is in place before anybody gets the form, so a kill can leave no form unrecorded.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pandas as pd
from filelock import FileLock

from sepsimart.python_assets.disk import flush, move_in
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.differences import DIGESTS, PatientDigests, are_far_apart, may_follow, unmatched
from sepsimart.python_assets.sharing.earlier_scenarios import scenario_patients, shown_patients, without_close_scenarios
from sepsimart.python_assets.sharing.shareable import shareable_tables
from sepsimart.python_assets.suppression.source import Tables
from sepsimart.python_assets.warehouse.workspace import private_files

DISCLOSURES = "disclosures"
FORMAT_VERSION = 1
_HISTORIES = ("release_history", "metric_history")


@dataclass(frozen=True)
class Entry:
    release_id: str
    n_patients: int
    n_with_outcome: int
    has_ids: bool
    mapping: str
    format_version: int = FORMAT_VERSION


def shared_form(out: Path, tables: Tables) -> dict[str, pd.DataFrame]:
    """The shareable tables that have rows: this release's if it may be shared, and else the last that were shared."""
    folder = out / DISCLOSURES
    [(release_id,)] = tables("release").project("release_id").fetchall()
    history = {name for (name,) in tables("release_history").project("release_id").fetchall()}
    while True:
        forms = _forms(folder)
        if own := [file for file, held in forms.items() if held.release_id == release_id]:
            return _tables(own[0])
        digests, changes = PatientDigests.of(tables), [_frame(file, "patients") for file in forms]
        # Prefer the forms of releases that were not rolled back, which are those in the history.
        earlier = [file for file, held in forms.items() if held.release_id in history] or [*forms]
        if not all(
            are_far_apart((held.n_patients, held.n_with_outcome), digests.sizes)
            or may_follow(PatientDigests(_patients(changes[:n]), held.has_ids, held.mapping), digests)
            for n, held in enumerate(forms.values(), start=1)
        ):
            return _tables(earlier[-1])
        in_scenarios = scenario_patients(tables)
        before = (_frame(file, "scenario_patients") for file in forms if "scenario_patients.parquet" in _members(file))
        form = shareable_tables(without_close_scenarios(tables, in_scenarios, before, has_ids=digests.has_ids))
        shown, last = shown_patients(in_scenarios, form), _tables(earlier[-1]) if earlier else {}
        for name in last.keys() & _HISTORIES:
            form[name] = pd.DataFrame([*last[name].to_dict("records"), *form[name].to_dict("records")])
        form = {name: rows for name, rows in form.items() if len(rows)}
        with _locked(folder):
            if _forms(folder) == forms:  # else another command came first, and this one decides again
                file = folder / _name(len(forms) + 1)
                entry = Entry(release_id, *digests.sizes, digests.has_ids, digests.mapping)
                private = {"patients": _changes(changes, digests.patients), "scenario_patients": shown}
                _record(file, entry, private, form)
                return _tables(file)


def _name(number: int) -> str:
    return f"{number:06}.zip"


def _forms(folder: Path) -> dict[Path, Entry]:
    """The recorded forms, oldest first. A gap in their numbers is an error."""
    with _reading(folder):
        numbers = (
            [int(file.stem) for file in folder.iterdir() if file.match("[0-9]" * 6 + ".zip")] if folder.exists() else []
        )
    forms = {}
    for file in (folder / _name(number) for number in range(1, max(numbers, default=0) + 1)):
        with _reading(file), ZipFile(file) as archive:
            entry = json.loads(archive.read("entry.json"))
            if entry["format_version"] > FORMAT_VERSION:
                raise InputError(f"{file}: a newer sepsimart recorded this shared form. Upgrade sepsimart.")
            forms[file] = Entry(**entry)
    return forms


def _frame(file: Path, name: str) -> pd.DataFrame:
    with _reading(file), ZipFile(file) as archive:
        return pd.read_parquet(BytesIO(archive.read(f"{name}.parquet")))


def _members(file: Path) -> list[str]:
    with _reading(file), ZipFile(file) as archive:
        return archive.namelist()


def _tables(file: Path) -> dict[str, pd.DataFrame]:
    names = [Path(name).stem for name in _members(file) if name.startswith("tables/")]
    return {name: _frame(file, f"tables/{name}") for name in names}


def _patients(changes: list[pd.DataFrame]) -> pd.DataFrame:
    """The patients of a form, rebuilt from the changes that were recorded up to it."""
    rows = pd.concat(changes, ignore_index=True).drop_duplicates("patient", keep="last")
    return rows.loc[rows["is_present"], DIGESTS]


def _changes(so_far: list[pd.DataFrame], patients: pd.DataFrame) -> pd.DataFrame:
    gone, new = unmatched(_patients(so_far) if so_far else patients[:0], patients, DIGESTS)
    return pd.concat([gone.assign(is_present=False), new.assign(is_present=True)], ignore_index=True)


def _record(file: Path, entry: Entry, private: dict[str, pd.DataFrame], form: dict[str, pd.DataFrame]) -> None:
    draft = file.with_name("draft")
    with ZipFile(draft, "w") as archive:
        archive.writestr("entry.json", json.dumps(asdict(entry)))
        for name, rows in (private | {f"tables/{name}": rows for name, rows in form.items()}).items():
            archive.writestr(f"{name}.parquet", rows.to_parquet(index=False))
    move_in(draft, file)
    flush(file.parent)
    flush(file.parent.parent)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        with private_files():
            folder.mkdir(exist_ok=True)
            with FileLock(folder / ".lock", mode=0o660):
                yield
    except OSError as error:
        raise InputError(
            f"{folder}: cannot record what is shared ({error.strerror}), so nothing is. "
            "Make room, or run this as the user who runs the study."
        ) from None


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, BadZipFile, ValueError, KeyError, TypeError):
        raise InputError(
            f"{file}: this record of a shared form is missing, damaged or closed to you. Nothing can be shared "
            "without it, since it may differ from a new form by one patient. Restore it from a backup."
        ) from None
