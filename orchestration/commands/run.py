"""Refresh a study and publish its warehouse."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.commands import add_out, add_study


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_out(parser)
    parser.add_argument("--force", action="store_true", help="run even if nothing has changed")
    parser.add_argument("--allow-shrink", action="store_true", help="accept a cohort much smaller than the last")


def run(arguments: Namespace) -> None:
    if not run_and_summarise(
        arguments.study, arguments.out, force=arguments.force, allow_shrink=arguments.allow_shrink
    ):
        print("--force runs it anyway.")


def run_and_summarise(study_file: Path, out: Path, *, force: bool = False, allow_shrink: bool = False) -> bool:
    """Whether there was anything to do."""
    from sepsimart.orchestration.refresh import refresh
    from sepsimart.orchestration.terminal.progress import show_progress
    from sepsimart.orchestration.terminal.summary import print_summary
    from sepsimart.python_assets.study.loading import load_study

    study = load_study(study_file)
    with show_progress() as progress:
        reason_to_skip = refresh(study, out, progress, force=force, allow_shrink=allow_shrink)
    if reason_to_skip:
        print(reason_to_skip)
    else:
        print_summary(out)
    return not reason_to_skip
