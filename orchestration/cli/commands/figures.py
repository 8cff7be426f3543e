"""Write each chart of the report as a file for print, with its data as CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands.report import about_sharing, add_contents


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to write in")
    parser.add_argument("--format", choices=("svg", "pdf", "png"), default="svg", help="default: svg")
    add_contents(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.progress import working

    with working("Drawing the figures"):
        from sepsimart.dashboard.report.writing import read_report
        from sepsimart.orchestration.exports.figures import CAPTIONS, write_figures

        report, why_behind = read_report(arguments.out, arguments.outline, is_internal=arguments.internal)
        write_figures(report, arguments.folder, arguments.format)
    print(
        f"Wrote a set of {len(report.figures)} figures, listed in {arguments.folder / CAPTIONS}.",
        about_sharing(why_behind, is_internal=arguments.internal),
    )
