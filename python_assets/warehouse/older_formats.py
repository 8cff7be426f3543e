"""Shows a warehouse of an older format as a current one, through views in memory. The file is never changed."""

from contextlib import suppress

import duckdb

from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.warehouse.tables import Table, published_tables


def view_as_current(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    """The attached database `name` becomes `NAME_as_stored`, and a view of each table takes its place."""
    stored = f"{name}_as_stored"
    connection.execute(f"alter database {name} set alias to {stored}; attach ':memory:' as {name}")
    columns: dict[str, list[str]] = dict(
        connection.execute(
            f"""
            select table_name, list(column_name order by column_index) from duckdb_columns()
            where database_name = '{stored}' and schema_name = 'main' group by table_name
            """
        ).fetchall()
    )
    for table in published_tables():
        query = _completed(table, stored, columns.pop(table.name, []))
        connection.execute(f"create view {name}.{_name(table.name)} as {query}")
    # What is left is the user's own, or no longer published. A view of theirs may read a file that has gone.
    for other in map(_name, columns):
        with suppress(duckdb.Error):
            connection.execute(f"create view {name}.{other} as from {stored}.{other}")


def _completed(table: Table, stored: str, present: list[str]) -> str:
    """A query for the declared columns, in their order, and then any others that the file has."""
    if not present:
        nulls = (f"null::{column.data_type} as {_name(column.name)}" for column in table.columns)
        return f"select {', '.join(nulls)} where false"
    declared = [
        _name(column.name)
        if column.name in present
        else f"({column.if_absent})::{column.data_type} as {_name(column.name)}"
        for column in table.columns
    ]
    others = [_name(column) for column in present if column not in table.column_names]
    return f"select {', '.join([*declared, *others])} from {stored}.{_name(table.name)}"


def _name(text: str) -> str:
    return quoted(text, '"')
