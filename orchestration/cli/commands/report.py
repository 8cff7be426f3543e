"""Write the published release as an HTML, Word or PDF file, with aggregates only."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="the file to write: .html, .docx or .pdf")
    add_contents(parser)


def add_contents(parser: ArgumentParser) -> None:
    parser.add_argument("--internal", action="store_true", help="for the study's authors: hide and round no count")
    parser.add_argument("--outline", type=Path, metavar="FILE", help="the tables and figures to take, in their order")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.progress import working

    with working("Writing the report"):
        from sepsimart.dashboard.report.writing import write_report

        why_behind = write_report(arguments.out, arguments.path, arguments.outline, is_internal=arguments.internal)
    print(f"Wrote {arguments.path}. {about_sharing(why_behind, is_internal=arguments.internal)}")


def about_sharing(why_behind: str, *, is_internal: bool) -> str:
    if is_internal:
        return "It has exact counts and can identify patients, so it is closed to users outside its owner and group."
    while_drafting = (
        "This form is now on record, and a change of settings alone does not renew it. While you draft, use --internal."
    )
    return f"It holds no stay's record, rounds counts and hides small ones.\n{why_behind or while_drafting}"
