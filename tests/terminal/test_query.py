import json

from sepsimart.orchestration.cli.terminal.table import format_table
from tests.support.commands import sepsimart


def test_json_keeps_every_column_and_stays_json_inside_lists(demo_out):
    query = "select 1 as a, 2 as a_2, 3 as a, [{'x': 'nan'::double, 'y': 0.5}] as nested"
    printed = sepsimart("sql", query, "--format", "json", "--out", demo_out).out
    assert list(json.loads(printed)[0].values()) == [1, 2, 3, [{"x": None, "y": 0.5}]]


def test_a_pivot_is_told_to_list_its_columns(demo_out):
    pivot = "pivot marker_values on marker {} using first(value) group by stay_id"
    assert "in ('lactate', 'urea')" in sepsimart("sql", pivot.format(""), "--out", demo_out).err
    assert "urea" in sepsimart("sql", pivot.format("in ('lactate', 'urea')"), "--out", demo_out).out


def test_a_huge_number_keeps_the_table_narrow():
    assert format_table(["x"], [[0.123456], [1234.56], [1e300]]).split()[2:] == ["0.1235", "1234.6", "1e+300"]
