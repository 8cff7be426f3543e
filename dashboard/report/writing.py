"""From a study's folder to the report's file."""

from pathlib import Path

from sepsimart.dashboard.report.document import report_html
from sepsimart.python_assets.disk import write_whole
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.contents import read_contents
from sepsimart.python_assets.warehouse.connection import open_release
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE


def write_report(out: Path, path: Path) -> str:
    """Writes the report in one rename. Returns a message if it describes an earlier release, and else ""."""
    if path.suffix.lower() not in (".html", ".htm"):
        # A slip such as `sepsimart report study.yml` must not cost the user that file.
        raise InputError(f"{path}: the report is an HTML file. Give a name that ends in .html.")
    with open_release(out / WAREHOUSE) as connection:
        contents = read_contents(out, connection, shareable=True)
        shareable = {export.table.name: export.rows.df() for export in contents.tables}
    document = report_html(shareable)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, document)
    except OSError as error:
        raise InputError(f"{path}: cannot write the report ({error.strerror}). Give another path.") from None
    return contents.why_behind
