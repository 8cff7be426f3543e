"""Set studies, or releases of one, side by side, with paired tests where they share stays."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    place = "a study's folder, or FOLDER@RELEASE for a kept release"
    parser.add_argument("first", type=Path, metavar="DIR", help=place)
    parser.add_argument("others", type=Path, nargs="+", metavar="DIR", help="those to compare with the first")
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table")


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.comparison import print_comparison
    from sepsimart.orchestration.releases.comparing import Side

    print_comparison([Side.read(place) for place in (arguments.first, *arguments.others)], arguments.format)
