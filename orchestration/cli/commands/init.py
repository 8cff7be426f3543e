"""Draft a study file from a cohort file."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.python_assets.errors import InputError

_OF_MEASUREMENTS = ("sheet", "table", "encoding")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="the table of stays, a postgresql:// address, or a folder of MIMIC-IV or MEDS"
    )
    parser.add_argument("--measurements", metavar="FILE", help="a table, or a pattern, with many readings per stay")
    parser.add_argument("--dictionary", metavar="FILE", help="a table that names the measurements' codes")
    parser.add_argument("--to", type=Path, default=Path("study.yml"), metavar="STUDY", help="default: %(default)s")
    parser.add_argument("--sheet", help="FILE's sheet")
    parser.add_argument("--table", help="FILE's table, in DuckDB or PostgreSQL")
    parser.add_argument("--header-rows", type=int, metavar="N", help="how many of FILE's rows lie above the data")
    parser.add_argument("--last-row", type=int, metavar="N", help="the row on which FILE's table ends")
    parser.add_argument("--encoding", help="FILE's encoding, if not UTF-8")
    for key in _OF_MEASUREMENTS:
        parser.add_argument(f"--measurements-{key}", metavar=key.upper(), help=f"as --{key}, for the measurements")


def run(arguments: Namespace) -> None:
    from pydantic import ValidationError

    from sepsimart.orchestration.cli.terminal.progress import working
    from sepsimart.python_assets.inputs.drafting.draft import draft_study
    from sepsimart.python_assets.inputs.drafting.records import draft_records
    from sepsimart.python_assets.study.loading import explain
    from sepsimart.python_assets.study.record_layouts import layout_of
    from sepsimart.python_assets.study.sources import Source

    study_file: Path = arguments.to
    if study_file.exists():
        raise InputError(f"{study_file}: it exists already. Name another file with --to.")
    if not study_file.parent.is_dir():
        raise InputError(f"{study_file.parent}: there is no such folder. Name another file with --to.")
    base = study_file.parent.resolve()
    place = {key: getattr(arguments, key) for key in ("sheet", "table", "header_rows", "last_row", "encoding")}
    second = {key: getattr(arguments, f"measurements_{key}") for key in _OF_MEASUREMENTS}
    # Another sheet or table without another file is one of FILE's.
    second_file = arguments.measurements or (arguments.file if any(second.values()) else None)
    try:
        stays = Source(path=_seen_from(base, arguments.file), **place)
        measurements = Source(path=_seen_from(base, second_file), **second) if second_file else None
        dictionary = Source(path=_seen_from(base, arguments.dictionary)) if arguments.dictionary else None
    except ValidationError as error:
        raise InputError(f"Correct the command:\n{explain(error)}") from None
    name = stays.table or Path(stays.path).name.split(".")[0] or "study"
    with working("Looking at the files"):
        if layout := layout_of(Path(arguments.file).expanduser()):
            draft = draft_records(name, layout, stays.path, base)
        else:
            draft = draft_study(name, stays, measurements, dictionary, base=base)
    try:
        with study_file.open("x", encoding="utf-8") as stream:
            stream.write(draft)
    except OSError as error:
        raise InputError(f"{study_file}: it cannot be written ({error.strerror}). Name another with --to.") from None
    print(draft)
    advice = "Look it over" if layout else "Confirm its guesses"
    print(f"Saved as {study_file}. {advice}, then run `sepsimart check {study_file}`.")


def _seen_from(base: Path, path: str) -> str:
    return path if "://" in path or path.startswith(("/", "~/")) else os.path.relpath(path, base)
