"""Write the published release as one HTML file, with aggregates only."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="the file to write, such as report.html")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.dashboard.report.writing import write_report

    why_behind = write_report(arguments.out, arguments.path)
    print(
        f"Wrote {arguments.path}. It holds no stay's record, rounds counts and hides small ones. {why_behind}".strip()
    )
