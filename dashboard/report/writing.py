"""From a study's folder to the report's file."""

from contextlib import nullcontext
from pathlib import Path

from sepsimart.dashboard.report.contents import Report, whole_report
from sepsimart.dashboard.report.html_file import report_html
from sepsimart.dashboard.report.outline import outlined_report, read_outline
from sepsimart.dashboard.report.pdf_file import report_pdf
from sepsimart.dashboard.report.word_file import is_untouched, report_word
from sepsimart.python_assets.disk import write_whole
from sepsimart.python_assets.display.release import Release, whole_release
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.contents import read_contents
from sepsimart.python_assets.warehouse.connection import open_release
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE, private_files

_FORMATS = {".html": report_html, ".htm": report_html, ".docx": report_word, ".pdf": report_pdf}


def read_report(out: Path, outline: Path | None, *, is_internal: bool) -> tuple[Report, str]:
    """The report, and a message if it is of an earlier release. Unless internal, it sees the shareable form alone."""
    items = read_outline(outline) if outline else None
    with open_release(out / WAREHOUSE) as connection:
        if is_internal:
            release, why_behind = whole_release(connection), ""
        else:
            contents = read_contents(out, connection, shareable=True)
            release = Release({export.table.name: export.rows.df() for export in contents.tables}.get)
            why_behind = contents.why_behind
        return whole_report(release) if items is None else outlined_report(release, items), why_behind


def write_report(out: Path, path: Path, outline: Path | None, *, is_internal: bool) -> str:
    """Writes the report in one rename. Returns the message of `read_report`."""
    render = _FORMATS.get(path.suffix.lower())
    if render is None:
        # A slip such as `sepsimart report study.yml` must not cost the user that file.
        raise InputError(f"{path}: give the report a name that ends in .html, .docx or .pdf.")
    try:
        if render is report_word and path.is_file() and not is_untouched(path):
            raise InputError(f"{path} has been edited, or is not a report. Move it away, or give another name.")
        report, why_behind = read_report(out, outline, is_internal=is_internal)
        document = render(report)
        with private_files() if is_internal else nullcontext():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, document)
    except OSError as error:
        raise InputError(f"{path}: cannot write the report ({error.strerror}). Give another path.") from None
    return why_behind
