"""Query the published warehouse, read-only."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help='for example "show tables"')
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.query import print_query
    from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

    print_query(arguments.out / WAREHOUSE, arguments.query, arguments.format)
