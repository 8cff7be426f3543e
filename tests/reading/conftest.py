import duckdb
import pytest

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.table import read_table
from sepsimart.python_assets.study.sources import Source


class Reader:
    """Reads files from one folder, as landing does."""

    def __init__(self, folder):
        self.folder, self.scratch = folder, folder / ".scratch"

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def numbered(self, path, columns=("id", "lactate", "died"), **keys):
        with duckdb.connect() as connection:
            source = Source(path=path, **keys)
            self.table = read_table(connection, source, columns, base=self.folder, scratch=self.scratch, key="stays")
            rows = connection.sql(f"from {self.table.relation} order by file_number, row_number").fetchall()
        assert self.table.n_rows == len(rows)
        return rows

    def cells(self, *arguments, **keys):
        return [row[2:] for row in self.numbered(*arguments, **keys)]

    def refusal(self, *arguments, **keys):
        with pytest.raises(InputError) as refused:
            self.numbered(*arguments, **keys)
        assert refused.value.__cause__ is None
        return str(refused.value)


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)
