"""What a study adds to the declared tables: a column for each covariate, and the tables of its own dbt models."""

from dataclasses import replace

import duckdb

from sepsimart.python_assets.warehouse.tables import Column, Table


def stored_table(connection: duckdb.DuckDBPyConnection, name: str) -> Table:
    """A table as the database's own catalogue describes it."""
    here = "database_name = current_database() and schema_name = 'main' and table_name = ?"
    columns = connection.execute(
        f"select column_name, data_type, ifnull(comment, '') from duckdb_columns() where {here} order by column_index",
        [name],
    ).fetchall()
    [(description,)] = connection.execute(f"select max(comment) from duckdb_tables() where {here}", [name]).fetchall()
    return Table(name, description or "", tuple(Column(*column) for column in columns), "own", False, {})


def with_added_columns(connection: duckdb.DuckDBPyConnection, table: Table) -> Table:
    """A declared table, followed by the further columns that it has in this database, if it is one that gains any."""
    if not (description := table.meta.get("added_columns")):
        return table
    added = (column for column in stored_table(connection, table.name).columns if column.name not in table.column_names)
    return replace(table, columns=(*table.columns, *(replace(column, description=description) for column in added)))
