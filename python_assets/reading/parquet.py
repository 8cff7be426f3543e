"""Parquet files, which DuckDB streams in place."""

from collections import defaultdict
from collections.abc import Sequence
from glob import escape

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.reading.cells import as_text, quoted
from sepsimart.python_assets.reading.files import InputFile
from sepsimart.python_assets.reading.header import Header


def parquet_query(connection: duckdb.DuckDBPyConnection, files: Sequence[InputFile], columns: Sequence[str]) -> str:
    """Files are scanned together only where their types agree, since a common type would change float32's digits."""
    by_schema = defaultdict(list)
    for number, file in enumerate(files):
        try:
            by_schema[pq.read_schema(file.path).remove_metadata()].append(number)
        except (pa.ArrowException, OSError):
            raise InputError(f"{file.name}: not a whole Parquet file. Export or copy it again.") from None
    queries = []
    for schema, numbers in by_schema.items():
        positions = Header(schema.names).positions(columns, files[numbers[0]].name)
        paths = ", ".join(quoted(escape(str(files[number].path.absolute()))) for number in numbers)
        scan = f"read_parquet([{paths}], hive_partitioning = false)"
        table = connection.sql(f"from {scan}")
        texts = [as_text(quoted(name, '"'), kind) for name, kind in zip(table.columns, table.types, strict=True)]
        cells = "".join(f", {texts[position]} as c{i}" for i, position in enumerate(positions))
        queries.append(
            f"select {numbers}[cast(file_index as integer) + 1] as file_number, file_row_number + 1 as row_number"
            f"{cells} from {scan} where coalesce({', '.join(texts)}) is not null"
        )
    return " union all ".join(queries)
