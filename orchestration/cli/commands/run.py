"""Refresh a study and publish its warehouse."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sepsimart.orchestration.cli.commands import add_out, add_study
from sepsimart.python_assets.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_out(parser)
    parser.add_argument("--force", action="store_true", help="run even if nothing has changed")
    parser.add_argument("--allow-shrink", action="store_true", help="accept a cohort much smaller than the last")
    parser.add_argument("--engine", choices=("duckdb", "spark"), default="duckdb", help="where the dbt models run")
    parser.add_argument("--master", metavar="URL", help="Spark's master; by default its own setting, or this machine")


def run(arguments: Namespace) -> None:
    if arguments.master and arguments.engine != "spark":
        raise InputError("--master goes with --engine spark.")
    spark_master = (arguments.master or "") if arguments.engine == "spark" else None
    options = {"force": arguments.force, "allow_shrink": arguments.allow_shrink, "spark_master": spark_master}
    if not run_and_summarise(arguments.study, arguments.out, **options):
        print("--force runs it anyway.")


def run_and_summarise(study_file: Path, out: Path, **options: Any) -> bool:
    """Whether there was anything to do. The options are those of `refresh`."""
    from sepsimart.orchestration.cli.terminal.progress import show_progress
    from sepsimart.orchestration.cli.terminal.summary import print_summary
    from sepsimart.orchestration.definitions.refresh import refresh

    with show_progress() as progress:
        draft = refresh(study_file, out, progress, **options)
    if draft.reason_to_skip:
        print(draft.reason_to_skip)
    else:
        print_summary(out)
    if draft.study.export:
        print("The exports are up to date.")
    return not draft.reason_to_skip
