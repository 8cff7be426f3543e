"""A large file is parsed once, and what is kept of it gives the rows that parsing it again would."""

import duckdb
import pytest

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading import text_copy
from sepsimart.python_assets.inputs.reading.file_cache import MIN_BYTES, FileCache
from sepsimart.python_assets.inputs.reading.table import read_table
from sepsimart.python_assets.study.sources import Source

N_ROWS = MIN_BYTES // 8


def write_night(folder, night, n_rows=N_ROWS):
    (folder / f"night-{night}.csv").write_text("id,value\n" + "".join(f"s{i},{night}.{i}\n" for i in range(n_rows)))


@pytest.fixture
def parsed_again(tmp_path, monkeypatch):
    """Reads three nights, the last of them small. parsed_again() then names the files that a later run parses."""
    parse, parsed = text_copy._text_of_file, []
    monkeypatch.setattr(text_copy, "_text_of_file", lambda file, *more: parsed.append(file) or parse(file, *more))

    def rows(cache, columns, keys):
        source = Source(path="night-{night}.csv", **keys)
        with duckdb.connect() as connection:
            table = read_table(connection, source, columns, base=tmp_path, scratch=tmp_path / "s", key="t", cache=cache)
            return connection.sql(f"from {table.relation} order by all").fetchall()

    def read(columns=("id", "value", "night"), version="1", **keys):
        expected, cache = rows(None, columns, keys), FileCache(tmp_path / "ca[c]he's", version)
        parsed.clear()
        assert rows(cache, columns, keys) == expected
        cache.prune()
        return sorted(file.named_cells["night"] for file in parsed)

    for night, n_rows in ((2, N_ROWS), (3, N_ROWS), (4, 5)):
        write_night(tmp_path, night, n_rows)
    assert read() == ["2", "3", "4"]
    return read


def test_only_new_and_changed_files_are_parsed(parsed_again, tmp_path):
    assert parsed_again() == ["4"]
    write_night(tmp_path, 1)
    assert parsed_again() == ["1", "4"]
    corrected = tmp_path / "night-2.csv"
    corrected.write_text(corrected.read_text().replace("s7,2.7", "s7,2.8"))
    assert parsed_again() == ["2", "4"]
    corrected.rename(tmp_path / "night-5.csv")
    assert parsed_again() == ["4", "5"]


@pytest.mark.parametrize("change", [{"columns": ("value", "id")}, {"version": "2"}, {"encoding": "cp1252"}])
def test_other_columns_settings_or_code_parse_every_file(parsed_again, change):
    assert parsed_again(**change) == ["2", "3", "4"]


def test_a_removed_file_leaves_no_copy(parsed_again, tmp_path):
    (tmp_path / "night-2.csv").unlink()
    parsed_again()
    assert len(list((tmp_path / "ca[c]he's").iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(file.read_bytes()[:100]), lambda file: file.unlink()])
def test_a_damaged_copy_is_made_again(parsed_again, tmp_path, damage):
    for file in (tmp_path / "ca[c]he's").iterdir():
        damage(file)
    assert (parsed_again(), parsed_again()) == (["2", "3", "4"], ["4"])


def test_a_file_that_changes_while_it_is_parsed_is_not_kept(tmp_path):
    write_night(tmp_path, 1)
    cache, file = FileCache(tmp_path / "cache", "1"), text_copy.InputFile(tmp_path / "night-1.csv", "night", "t")

    def write(copy):
        copy.write_text("half of each")
        write_night(tmp_path, 1, 5)

    with pytest.raises(InputError, match="changed while it was read"):
        cache.copy_of(file, "", write)
    assert not list(cache.folder.glob("*.parquet"))
