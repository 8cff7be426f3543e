"""Opens a published warehouse for reading."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sepsimart.python_assets.errors import FolderBusyError, InputError
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.warehouse.workspace import COPY_PREFIX, RELEASES, WAREHOUSE

FORMAT_VERSION = 3
# DuckDB would otherwise download an extension that a query happens to need.
OFFLINE = "set autoinstall_known_extensions = false; set autoload_known_extensions = false"


class DamagedError(InputError):
    def __init__(self, file: Path) -> None:
        remedy = (
            "`sepsimart run` builds it again, and `sepsimart rollback` publishes a kept release."
            if file.name == WAREHOUSE
            else "`sepsimart releases` shows which releases are whole."
        )
        super().__init__(f"{file}: this warehouse is damaged. {remedy}")


def require_warehouse(file: Path) -> None:
    if not file.is_file():
        if any((file.parent / RELEASES).glob("*.duckdb")):
            raise InputError(f"{file}: this warehouse is missing. `sepsimart rollback` puts its kept copy back.")
        raise InputError(
            f"{file}: there is no warehouse yet. Run `sepsimart run STUDY`, or give its folder with --out."
        )


@contextmanager
def open_warehouse(file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A read-only connection. It attaches the file afresh, so a long-lived process sees the latest release."""
    require_warehouse(file)
    with offline_connection() as connection:
        attach_warehouse(connection, file, "warehouse")
        connection.execute("use warehouse")
        try:
            yield connection
        except duckdb.Error as error:
            if is_damage(error):
                raise DamagedError(file) from None
            raise


@contextmanager
def readable_copy(file: Path) -> Iterator[Path]:
    """The file itself, or a copy where a program holds it for writing, as most SQL clients do by default."""
    with ExitStack() as cleanup:
        try:
            with open_warehouse(file):
                pass
        except FolderBusyError as busy:
            try:
                folder = cleanup.enter_context(TemporaryDirectory(dir=file.parent, prefix=COPY_PREFIX))
                file = Path(shutil.copy(file, folder))
            except OSError:  # the folder is full, or this user may only read it
                raise busy from None
        yield file


@contextmanager
def open_release(file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Like `open_warehouse`, but it works while a SQL client locks the file, by copying it.

    Too slow for a single query.
    """
    with readable_copy(file) as readable, open_warehouse(readable) as warehouse:
        yield warehouse


def is_damage(error: duckdb.Error) -> bool:
    """Whether the error means a corrupt or truncated file. DuckDB has no error type for that."""
    return any(sign in str(error) for sign in ("Corrupt database file", "Could not read enough bytes"))


def offline_connection() -> duckdb.DuckDBPyConnection:
    # By default a large query would spill patient data into the working folder.
    return duckdb.connect(config={"temp_directory": ""}).execute(f"{OFFLINE}; set enable_progress_bar = false")


def attach_warehouse(connection: duckdb.DuckDBPyConnection, file: Path, name: str) -> None:
    """Make the file readable as the database `name`, in today's format whichever it was written in."""
    try:
        connection.execute(f"attach {quoted(file)} as {name} (read_only)")
        [(format_version,)] = connection.execute(f"select format_version from {name}.release").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise InputError(f"{file}: this is no sepsimart warehouse. Move it away, or use another --out.") from None
    except duckdb.Error as error:
        if "lock" in str(error).lower().split():
            raise FolderBusyError(
                f"{file}: another program has it open for writing. Open it read-only there."
            ) from None
        if not os.access(file, os.R_OK):
            raise InputError(f"{file}: this user may not read the warehouse. Check its permissions.") from None
        raise DamagedError(file) from None
    if format_version > FORMAT_VERSION:
        raise InputError(
            f"{file}: a newer sepsimart wrote this warehouse (format {format_version}). Upgrade sepsimart."
        )
    if format_version < FORMAT_VERSION:
        # Reading the declarations takes time that a query on a current warehouse need not spend.
        from sepsimart.python_assets.warehouse.older_formats import view_as_current

        view_as_current(connection, name)
