"""A PostgreSQL schema.

The tables stay and their rows are replaced, in one transaction. So readers never wait and never see two releases in one
query, and grants, views and indexes are kept. Only a table whose columns have changed is locked.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Composed, Identifier, Literal

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.contents import Contents, Exported, Stamp, Write
from sepsimart.python_assets.warehouse.tables import Table

MANIFEST = "sepsimart_export"
MANIFEST_COMMENT = "One row per table that sepsimart exported here. It replaces no other."
CONNECT_SECONDS = 20
LOCK_SECONDS = 120
# As format_type spells them.
TYPES = {"varchar": "text", "double": "double precision", "timestamp": "timestamp without time zone"}

Cursor = psycopg.Cursor[tuple[Any, ...]]


@dataclass(frozen=True)
class Schema:
    url: str
    name: str

    def __str__(self) -> str:
        """Names the schema, without the address's options, which can hold secrets."""
        parts = self._address()
        return f"the schema {self.name!r} of {parts.get('host', 'the local server')}/{parts.get('dbname', '')}"

    def holds(self, stamp: Stamp) -> bool:
        with self._transaction() as cursor:
            held, ours = self._manifest(cursor)
        return held == stamp and all(ours.values())

    @contextmanager
    def lock(self) -> Iterator[Write]:
        with self._transaction() as cursor:
            cursor.execute("select pg_advisory_xact_lock(hashtext('sepsimart'), hashtext(%s))", [self.name])
            yield partial(self._write, cursor)

    def _write(self, cursor: Cursor, contents: Contents) -> None:
        held, listed = self._manifest(cursor)
        contents.stamp.require_replaceable(held, str(self))
        ours = {name for name, is_there in listed.items() if is_there}
        names = {exported.table.name for exported in contents.tables}
        if taken := sorted((names - ours) & self._relations(cursor).keys()):
            raise InputError(f"{self} has {', '.join(taken)}, which sepsimart did not make. Use another schema.")
        if not cursor.execute("select from pg_namespace where nspname = %s", [self.name]).rowcount:
            cursor.execute(SQL("create schema {}").format(Identifier(self.name)))
        for exported in contents.tables:
            self._prepare(cursor, exported.table, exists=exported.table.name in ours)
            self._load(cursor, exported)
        for name in sorted(ours - names):
            cursor.execute(SQL("drop table {}").format(Identifier(self.name, name)))
        self._record(cursor, contents.stamp, names)

    def _address(self) -> dict[str, Any]:
        try:
            return conninfo_to_dict(self.url)
        except psycopg.Error:
            raise InputError("The export's address is not of the form postgresql://USER@HOST:PORT/DATABASE.") from None

    @contextmanager
    def _transaction(self) -> Iterator[Cursor]:
        defaults: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "application_name": "sepsimart"}
        try:
            connection = psycopg.connect(**defaults | self._address() | {"client_encoding": "utf8"})
        except psycopg.Error as error:
            raise InputError(f"Cannot connect to {self}: {_connection_fault(error)}") from None
        try:
            with connection, connection.cursor() as cursor:
                cursor.execute(SQL("set local lock_timeout = {}").format(Literal(f"{LOCK_SECONDS}s")))
                yield cursor
        except psycopg.Error as error:
            raise InputError(f"Nothing was changed in {self}: {_statement_fault(error)}") from None

    def _relations(self, cursor: Cursor) -> dict[str, tuple[int, str | None]]:
        """By name, the id and the comment of everything in the schema that a table's name could clash with."""
        query = """
            select relname, pg_class.oid, obj_description(pg_class.oid, 'pg_class')
            from pg_class join pg_namespace on pg_namespace.oid = relnamespace where nspname = %s
        """
        return {name: (oid, comment) for name, oid, comment in cursor.execute(query, [self.name])}

    def _manifest(self, cursor: Cursor) -> tuple[Stamp | None, dict[str, bool]]:
        """The stamp, and for each table that was exported whether its name is still that very table's."""
        relations = self._relations(cursor)
        if MANIFEST not in relations:
            return None, {}
        if relations[MANIFEST][1] != MANIFEST_COMMENT:
            raise InputError(f"{self} has {MANIFEST}, which sepsimart did not make. Use another schema.")
        query = SQL("select table_name, relation::oid, study, release_id, shareable, format_version from {}")
        rows = cursor.execute(query.format(Identifier(self.name, MANIFEST))).fetchall()
        ours = {name: name in relations and relations[name][0] == oid for name, oid, *_ in rows}
        return Stamp(*rows[0][2:]) if rows else None, ours

    def _prepare(self, cursor: Cursor, table: Table, *, exists: bool) -> None:
        name = Identifier(self.name, table.name)
        statements = [SQL("delete from {}" if exists else "create table {} ()").format(name)]
        query = """
            select attname, format_type(atttypid, atttypmod) from pg_attribute
            where attrelid = %s::regclass and attnum > 0 and not attisdropped
        """
        found = cursor.execute(query, [name.as_string()]).fetchall() if exists else []
        wanted = [(column.name, TYPES.get(column.data_type, column.data_type)) for column in table.columns]
        changes = [SQL("drop {}").format(Identifier(column[0])) for column in found if column not in wanted]
        changes += [_addition(*column) for column in wanted if column not in found]
        if changes:
            statements.append(SQL("alter table {} {}").format(name, SQL(", ").join(changes)))
        statements.append(SQL("comment on table {} is {}").format(name, Literal(table.description)))
        statements += [
            SQL("comment on column {}.{} is {}").format(name, Identifier(column.name), Literal(column.description))
            for column in table.columns
        ]
        cursor.execute(SQL("; ").join(statements))

    def _load(self, cursor: Cursor, exported: Exported) -> None:
        name = Identifier(self.name, exported.table.name)
        columns = SQL(", ").join(map(Identifier, exported.table.column_names))
        with cursor.copy(SQL("copy {} ({}) from stdin (format csv)").format(name, columns)) as copy:
            for batch in exported.batches():
                # PostgreSQL's text cannot hold a NUL.
                cells = [pc.replace_substring(c, "\0", "\ufffd") if c.type == pa.string() else c for c in batch.columns]
                text = io.BytesIO()
                options = arrow_csv.WriteOptions(include_header=False)
                arrow_csv.write_csv(pa.record_batch(cells, schema=batch.schema), text, options)
                copy.write(text.getvalue())
        cursor.execute(SQL("analyze {}").format(name))

    def _record(self, cursor: Cursor, stamp: Stamp, names: set[str]) -> None:
        # A regclass, unlike a bare id, survives a dump and restore.
        statements = """
            create table if not exists {0} (
                table_name text, relation regclass,
                study text, release_id text, shareable boolean, format_version integer
            );
            comment on table {0} is {1};
            delete from {0}
        """
        manifest = Identifier(self.name, MANIFEST)
        cursor.execute(SQL(statements).format(manifest, Literal(MANIFEST_COMMENT)))
        with cursor.copy(SQL("copy {} from stdin").format(manifest)) as copy:
            for name in sorted(names):
                copy.write_row((name, Identifier(self.name, name).as_string(), *astuple(stamp)))


def _addition(column: str, data_type: str) -> Composed:
    return SQL("add {} {}").format(Identifier(column), SQL(data_type))


def _connection_fault(error: psycopg.Error) -> str:
    if "password" in str(error):
        return "the password is missing or wrong. Set PGPASSWORD in the environment, or use ~/.pgpass."
    if "does not exist" in str(error):
        return "the server has no such database or user."
    return "the server does not answer, or does not let this user in. Check the address."


def _statement_fault(error: psycopg.Error) -> str:
    """Explains a failed statement.

    It quotes the server only where that names objects, since other messages may quote a row.
    """
    if isinstance(error, psycopg.errors.DependentObjectsStillExist):
        dependents = (error.diag.message_detail or "").replace("\n", "; ")
        return f"a table or column has to go, and {dependents}. Drop or change what depends on it, and export again."
    if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReservedName):
        return f"{error.diag.message_primary}. Use a schema that this user owns."
    if isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
        return "another session holds a lock on it. End that session's transaction, and export again."
    return f"the server reported {type(error).__name__}. Its log has the details."
