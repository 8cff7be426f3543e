"""Refresh a study and publish its warehouse."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.commands import add_out, add_study


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_out(parser)


def run(arguments: Namespace) -> None:
    run_and_summarise(arguments.study, arguments.out)


def run_and_summarise(study_file: Path, out: Path) -> None:
    from sepsimart.orchestration.refresh import refresh
    from sepsimart.orchestration.terminal.progress import show_progress
    from sepsimart.orchestration.terminal.summary import print_summary
    from sepsimart.python_assets.study.loading import load_study

    study = load_study(study_file)
    with show_progress() as progress:
        refresh(study, out, progress)
    print_summary(out)
