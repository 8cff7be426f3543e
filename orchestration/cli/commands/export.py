"""Export the published release to Parquet, CSV, an Excel workbook or PostgreSQL."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import add_out
from sepsimart.python_assets.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("to", metavar="DEST", help="a folder, an .xlsx file, or postgresql://USER@HOST/DATABASE")
    parser.add_argument("--format", choices=("parquet", "csv", "xlsx"), help="default: xlsx by name, else parquet")
    parser.add_argument("--schema", metavar="NAME", help="the schema in PostgreSQL (default: sepsimart)")
    parser.add_argument(
        "--shareable", action="store_true", help="aggregates only, with counts rounded and small ones hidden"
    )
    add_out(parser)


def run(arguments: Namespace) -> None:
    from pydantic import ValidationError

    from sepsimart.orchestration.cli.terminal.progress import working
    from sepsimart.orchestration.exports.export import destination, export
    from sepsimart.python_assets.study.exports import Export

    try:
        request = Export.model_validate({key: getattr(arguments, key) for key in ("to", "format", "schema")})
    except ValidationError as error:
        # The error's own text repeats the input, which may hold a password.
        causes = "; ".join(problem["msg"].removeprefix("Value error, ") for problem in error.errors())
        raise InputError(f"sepsimart export: {causes}.") from None
    target = destination(request, Path())
    with working("Exporting"):
        contents = export(arguments.out, target, shareable=arguments.shareable)
    what = "It holds patient data; --shareable leaves that out."
    if arguments.shareable:
        what = "Counts are rounded, and small ones are hidden."
    print(f"Release {contents.stamp.release_id} is exported to {target}. {what} {contents.why_behind}".strip())
