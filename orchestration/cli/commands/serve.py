"""Start Dagster's web page and daemon, with each study's schedule and file sensor."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("studies", nargs="+", type=Path, metavar="STUDY", help="several get a folder each inside --out")
    parser.add_argument("--port", type=int, default=3000, help="on 127.0.0.1 (default: 3000)")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.serving.serve import serve
    from sepsimart.python_assets.study_file import load_study

    serve([load_study(file) for file in arguments.studies], arguments.out, arguments.port)
