"""A table or view in a DuckDB file or in PostgreSQL. Both are opened read-only."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa
import pyarrow.csv as arrow_csv

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.reading.cells import (
    as_text,
    looks_grouped,
    private_connection,
    text_columns,
    text_rows,
)
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import Header, OpenTable
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.sources import Source

if TYPE_CHECKING:
    import psycopg

_BATCH_BYTES = 1 << 24
# By type id, the PostgreSQL types that DuckDB parses again, so that their text matches other formats'.
_RETYPED = {16: "boolean", 700: "float", 701: "double"}
_NUMERIC, _INTERVAL = 1700, 1186
_POSTGRES_COLUMNS = """
    select attname, has_column_privilege(attrelid, attnum, 'select') from pg_attribute
    where attrelid = %s::regclass and attnum > 0 and not attisdropped order by attnum
"""
_POSTGRES_TABLES = """
    select nspname, relname from pg_class join pg_namespace on pg_namespace.oid = relnamespace
    where relkind in ('r', 'v', 'm', 'f', 'p') and nspname not in ('pg_catalog', 'information_schema')
"""


def _sql_name(wanted: str | None, tables: Sequence[tuple[Any, ...]], file: InputFile) -> str:
    """The table's quoted name. It is looked up among those that exist, so the study's text never becomes SQL."""
    names = [f"{schema}.{name}" for schema, name in tables]
    if wanted is None and len(tables) > 1:
        raise InputError(f"{file.name}: it holds {len(tables)} tables. Name one with `table`.")
    header = Header([(table[1], name) for table, name in zip(tables, names, strict=True)])
    found = header.find(wanted) if wanted else range(len(tables))
    if not found:
        nearest = did_you_mean(wanted or "", names if "." in (wanted or "") else [name for _, name in tables])
        raise InputError(f"{file.name}: there is no table{f' {wanted!r}' if wanted else ''}.{nearest}")
    if len(found) > 1:
        raise InputError(f"{file.name}: set `table` to one of {', '.join(names[i] for i in found)}.")
    return ".".join(quoted(part, '"') for part in tables[found[0]])


def open_duckdb(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    def read(positions: Sequence[int]) -> Iterator[pa.Table]:
        with _attached(file) as connection:
            for batch in text_rows(connection.sql(f"from {name}"), positions).to_arrow_reader():
                yield pa.table(batch)

    with _attached(file) as connection:
        tables = connection.sql("select table_schema, table_name from information_schema.tables").fetchall()
        name = _sql_name(source.table, tables, file)
        return OpenTable(Header.of(connection.sql(f"from {name}").columns), read)


@contextmanager
def _attached(file: InputFile) -> Iterator[duckdb.DuckDBPyConnection]:
    with private_connection() as connection:
        try:
            name = (
                quoted(file.path.stem, '"') if file.path.stem not in ("memory", "main", "temp", "system") else "input"
            )
            connection.execute(f"attach {quoted(str(file.path))} as {name} (type duckdb, read_only); use {name}")
        except duckdb.Error as error:
            is_locked = "lock" in str(error).replace(str(file.path), "")
            cause = (
                "another program is writing to it. Close that" if is_locked else "it is no DuckDB file. Check `path`"
            )
            raise InputError(f"{file.name}: {cause}.") from None
        try:
            connection.execute("set enable_external_access = false")
            yield connection
        except (duckdb.Error, pa.ArrowException, OSError):
            raise InputError(
                f"{file.name}: the table cannot be read. If it is a view that fails or reads other files, "
                "store its rows as a table."
            ) from None


def open_postgres(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    with _connected(file, source) as server:
        name = _sql_name(source.table, server.execute(_POSTGRES_TABLES).fetchall(), file)
        known = server.execute(_POSTGRES_COLUMNS, [name]).fetchall()
        granted = [column for column, may_read in known if may_read]
        described = server.execute(f"select {_listed(granted) or '*'} from {name} limit 0").description or ()
    fields = [(field.name, field.type_code) for field in described]
    advice = "this user may read only some of the table's columns. Ask for a grant." * (len(granted) < len(known))
    header = Header([(column,) for column in granted], advice=advice)
    return OpenTable(header, partial(_read_postgres, file, source, name, fields))


def select_from_postgres(file: InputFile, source: Source, columns: Sequence[str], query: str) -> list[tuple[Any, ...]]:
    """Runs the query on the server. Its `{}` is the table, with the columns' text as `c0`, `c1`, ..."""
    header = open_postgres(file, source, columns).header
    names = [quoted(header.labels[position][0], '"') for position in header.positions(columns, file.name)]
    texts = ", ".join(f"nullif(trim({name}::text), '') as c{i}" for i, name in enumerate(names))
    with _connected(file, source) as server:
        table = _sql_name(source.table, server.execute(_POSTGRES_TABLES).fetchall(), file)
        return server.execute(query.format(f"(select {texts} from {table}) as texts")).fetchall()


def _listed(columns: Iterable[str], template: str = "{}", separator: str = ", ") -> str:
    return separator.join(template.format(quoted(column, '"')) for column in columns)


@contextmanager
def _connected(file: InputFile, source: Source) -> Iterator["psycopg.Connection[Any]"]:
    import psycopg

    try:
        server = psycopg.connect(source.path, connect_timeout=20, client_encoding="utf8")
    except psycopg.Error as error:
        reason = " ".join(str(error).splitlines()[0].split())
        raise InputError(f"{file.name}: {reason}. Check `path`, and the password in PGPASSWORD.") from None
    try:
        with server:
            server.read_only = True
            server.execute("set datestyle = iso; set extra_float_digits = 1")
            yield server
    except psycopg.Error as error:
        # The server's own message can quote a value.
        raise InputError(
            f"{file.name}: the server would not give {source.table!r} ({type(error).__name__}). "
            "Check that this user can select from it."
        ) from None


def _read_postgres(
    file: InputFile, source: Source, name: str, fields: Sequence[tuple[str, int]], positions: Sequence[int]
) -> Iterator[pa.Table]:
    """Streams the rows as text. Only the mapped columns leave the server."""
    selected, texts = ["row_number() over ()"], []
    for i, position in enumerate(positions):
        column, type_id = quoted(fields[position][0], '"'), fields[position][1]
        kind = _RETYPED.get(type_id, "varchar")
        typed = f"try_cast(f{i + 1} as {kind})"
        if type_id == _NUMERIC:
            column = f"trim_scale({column})::text || case when {looks_grouped(column)} then '0' else '' end"
        elif type_id == _INTERVAL:
            # As seconds, since DuckDB cannot parse the text of one with mixed signs, such as "1 day -02:00:00".
            column, typed, kind = f"extract(epoch from {column})", f"try(to_seconds(f{i + 1}::double))", "interval"
        selected.append(column)
        texts.append(as_text(typed, duckdb.sqltype(kind)))
    is_empty = _listed((column for column, _ in fields), "{} is null", " and ")
    query = f"select {', '.join(selected)} from {name} where not ({is_empty})"
    names = [f"f{i}" for i in range(len(selected))]
    with (
        _connected(file, source) as server,
        server.cursor().copy(f"copy ({query}) to stdout (format csv)") as copy,
        private_connection() as connection,
    ):
        for block in _blocks(copy):
            rows = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=names, block_size=len(block) + 1),
                arrow_csv.ParseOptions(newlines_in_values=True),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            cells = text_columns(texts, range(len(texts)))
            yield connection.from_arrow(rows).select(f"cast(f0 as bigint) as row_number{cells}").to_arrow_table()


def _blocks(copy: "psycopg.Copy") -> Iterator[bytearray]:
    """Joins the rows that the server sends into large blocks, each of which ends with a whole row."""
    block = bytearray()
    for row in copy:
        block += row
        if len(block) > _BATCH_BYTES:
            yield block
            block = bytearray()
    if block:
        yield block
