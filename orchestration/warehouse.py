"""Opens a published warehouse for reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sepsimart.python_assets.errors import FolderBusyError, InputError
from sepsimart.python_assets.quoting import quoted

FORMAT_VERSION = 2
# DuckDB would otherwise download an extension that a query happens to need.
OFFLINE = "set autoinstall_known_extensions = false; set autoload_known_extensions = false"


def require_warehouse(file: Path) -> None:
    if not file.is_file():
        raise InputError(
            f"{file}: there is no warehouse yet. Run `sepsimart run STUDY`, or give its folder with --out."
        )


@contextmanager
def open_warehouse(file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A read-only connection. It attaches the file afresh, so a long-lived process sees the latest release."""
    require_warehouse(file)
    # By default a large query would spill patient data into the working folder.
    with duckdb.connect(config={"temp_directory": ""}) as connection:
        connection.execute(f"{OFFLINE}; set enable_progress_bar = false")
        attach_warehouse(connection, file, "warehouse")
        connection.execute("use warehouse")
        yield connection


def attach_warehouse(connection: duckdb.DuckDBPyConnection, file: Path, name: str) -> None:
    """Make the file readable as the database `name`, in today's format whichever it was written in."""
    try:
        connection.execute(f"attach {quoted(file)} as {name} (read_only)")
    except duckdb.Error as error:
        if "lock" in str(error).lower().split():
            raise FolderBusyError(
                f"{file}: another program has it open for writing. Open it read-only there."
            ) from None
        raise InputError(f"{file}: this is no readable warehouse. Check its permissions, or move it away.") from None
    try:
        [(format_version,)] = connection.execute(f"select format_version from {name}.release").fetchall()
    except (duckdb.Error, ValueError):
        raise InputError(f"{file}: this is no sepsimart warehouse. Move it away, or use another --out.") from None
    if format_version > FORMAT_VERSION:
        raise InputError(
            f"{file}: a newer sepsimart wrote this warehouse (format {format_version}). Upgrade sepsimart."
        )
    if format_version < FORMAT_VERSION:
        # Reading the declarations takes time that a query on a current warehouse need not spend.
        from sepsimart.orchestration.older_formats import view_as_current

        view_as_current(connection, name)
