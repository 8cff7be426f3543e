"""Write a static site for the last attempt: Data Docs, and dbt's docs with the lineage."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the site's folder: new, empty, or an earlier site")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.progress import working

    with working("Writing the site"):
        from sepsimart.orchestration.docs_site.writing import write_site

        attempt = write_site(arguments.out, arguments.folder)
    print(f"Wrote the site for the last attempt, which was {attempt.status}. Open {arguments.folder / 'index.html'}")
