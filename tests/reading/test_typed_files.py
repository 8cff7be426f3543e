from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from sepsimart.orchestration.definitions.graph import LANDING
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.inputs.reading import statistical, workbook
from sepsimart.python_assets.inputs.reading.table import input_files
from sepsimart.python_assets.study.sources import Source
from sepsimart.python_assets.study_file import load_study
from tests.support.postgres import postgres  # noqa: F401
from tests.support.studies import write_study

ZONED = datetime(2025, 1, 1, 0, 30, tzinfo=timezone(timedelta(hours=2)))
# name: the value, its Arrow and SQL types, and its text
CELLS = {
    "whole": (123.0, pa.float64(), "float8", "123"),
    "long_id": (1234567890123456.0, pa.float64(), "float8", "1234567890123456"),
    "inexact_id": (2.0**24 + 2, pa.float32(), "float4", "1.6777218000000000e+07"),
    "double": (7.35, pa.float64(), "float8", "7.35"),
    "single": (7.35, pa.float32(), "float4", "7.35"),
    "three_places": (7.345, pa.float64(), "float8", "7.3450"),
    "three_single": (7.345, pa.float32(), "float4", "7.3450"),
    "three_fixed": (Decimal("7.34500"), pa.decimal128(9, 5), "numeric(9, 5)", "7.3450"),
    "nan": (float("nan"), pa.float64(), "float8", None),
    "fixed": (Decimal("100.000"), pa.decimal128(9, 3), "numeric(9, 3)", "100"),
    "flag": (True, pa.bool_(), "boolean", "true"),
    "day": (date(2025, 2, 1), pa.date32(), "date", "2025-02-01"),
    "moment": (datetime(2025, 2, 1, 14, 5), pa.timestamp("us"), "timestamp", "2025-02-01 14:05:00"),
    "zoned": (ZONED, pa.timestamp("us", "UTC"), "timestamptz", "2024-12-31 22:30:00+00:00"),
    "span": (timedelta(hours=31, minutes=20), pa.duration("us"), "interval", "31:20:00"),
    "text": (' 0,"1\n2 ', pa.string(), "text", '0,"1\n2'),
    "blank": (" ", pa.string(), "text", None),
}
TYPED = pa.table({name: pa.array([None, value], kind) for name, (value, kind, _, _) in CELLS.items()})
TEXTS = tuple(text for *_, text in CELLS.values())


def test_parquet_cells_become_canonical_text(reader):
    pq.write_table(TYPED, reader.folder / "a[1].parquet")
    assert reader.numbered("a[1].parquet", list(CELLS)) == [(0, 2, *TEXTS)]
    assert reader.numbered("a[1].parquet", ["blank"]) == [(0, 2, None)]


@pytest.mark.parametrize(
    ("zone", "text"),
    [
        ("Europe/Athens", "2025-01-01 00:30:00+02:00"),
        ("America/St_Johns", "2024-12-31 19:00:00-03:30"),
        ("-05:30", "2024-12-31 17:00:00-05:30"),
    ],
)
def test_a_zoned_time_keeps_its_local_date_and_its_offset(reader, zone, text):
    pq.write_table(pa.table({"at": pa.array([ZONED, None], pa.timestamp("ns", zone))}), reader.folder / "a.parquet")
    assert reader.cells("a.parquet", ["at"]) == [(text,)]
    assert reader.cells("{id}.parquet", ["at"]) == [(text,)]


def test_parquet_files_of_different_types_keep_their_digits(reader):
    for name, kind in (("a", pa.float32()), ("b", pa.float64()), ("c", pa.float32())):
        pq.write_table(pa.table({"ph": pa.array([7.35], kind)}), reader.folder / f"{name}.parquet")
    assert reader.numbered("*.parquet", ["pH"]) == [(0, 1, "7.35"), (1, 1, "7.35"), (2, 1, "7.35")]
    assert reader.cells("{id}.parquet", ["id", "pH"]) == [("a", "7.35"), ("b", "7.35"), ("c", "7.35")]


def test_a_parquet_file_with_a_damaged_page(reader):
    path = reader.folder / "a.parquet"
    pq.write_table(pa.table({"id": range(1000)}), path)
    path.write_bytes(b"PAR1" + b"\xff" * 200 + path.read_bytes()[204:])
    assert "not a whole Parquet file" in reader.refusal("a.parquet", ["id"])


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "xlsb", "xls", "ods", "sav", "dta", "sas7bdat", "xpt", "duckdb"])
def test_a_file_that_is_not_what_its_name_says(reader, suffix):
    message = reader.refusal(reader.write(f"a.{suffix}", "id,name\nP001,Ann\n"))
    assert message.startswith(f"a.{suffix}: it is ")
    assert "P001" not in message


def test_a_table_in_a_duckdb_file(reader):
    with duckdb.connect(reader.folder / "a.duckdb") as database:
        database.from_arrow(TYPED).create("cohort")
        database.execute("create schema icu; create view icu.few as select whole from cohort")
    assert reader.numbered("a.duckdb", list(CELLS), table="Cohort") == [(0, 2, *TEXTS)]
    assert reader.cells("a.duckdb", ["whole"], table="icu.few") == [("123",)]
    assert "Name one with `table`" in reader.refusal("a.duckdb")
    assert "Did you mean 'cohort'?" in reader.refusal("a.duckdb", table="cohorts")


def test_a_table_in_postgresql(reader, postgres, monkeypatch):  # noqa: F811
    with postgres.connect() as server:
        columns = ", ".join(f'"{name}" {kind}' for name, (_, _, kind, _) in CELLS.items())
        server.execute(f'create schema icu; create table icu."Co""hort" ({columns})')
        server.execute('insert into icu."Co""hort" default values')
        server.execute(
            f'insert into icu."Co""hort" values ({", ".join(["%s"] * len(CELLS))})', [c[0] for c in CELLS.values()]
        )
        server.execute('create view icu.failing as select cast(text as integer) as id from icu."Co""hort"')
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    monkeypatch.setenv("PGTZ", "Europe/Athens")
    local = tuple("2025-01-01 00:30:00+02" if name == "zoned" else text for name, (*_, text) in CELLS.items())
    assert reader.cells(postgres.url, list(CELLS), table='icu.co"hort') == [local]
    assert input_files(Source(path=postgres.url, table="t"), reader.folder) == []
    assert "there is no table" in reader.refusal(postgres.url, table="x; drop schema icu")
    assert '0,"1' not in reader.refusal(postgres.url, ["id"], table="failing")
    monkeypatch.setenv("PGPASSWORD", "mistyped")
    message = reader.refusal(postgres.url, table="failing")
    assert "PGPASSWORD" in message
    assert "mistyped" not in message


def test_postgresql_intervals_with_mixed_signs_and_grants_by_column(reader, postgres, monkeypatch):  # noqa: F811
    with postgres.connect() as server:
        server.execute('create table granted (name text, id integer, "since %s" interval)')
        server.execute(
            "insert into granted values ('Ann', 1, '1 day -02:00:00'), ('Bo', 2, '-1 day +02:30:00'), ('Al', 3, null)"
        )
        server.execute(f"create role limited login password '{postgres.password}'")
        server.execute('grant select (id, "since %s") on granted to limited')
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    url = postgres.url.replace("analyst", "limited")
    assert reader.cells(url, ["id", "since %s"], table="granted") == [
        ("1", "22:00:00"),
        ("2", "-21:30:00"),
        ("3", None),
    ]
    assert "Ask for a grant" in reader.refusal(url, ["id", "name"], table="granted")


def test_the_digest_of_a_table_on_a_server_follows_its_mapped_cells(tmp_path, postgres, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    study = write_study(
        tmp_path,
        None,
        stays={"path": postgres.url, "table": "s", "id": "id"},
        measurements={"path": postgres.url, "table": "m", "id": "id", "hours": "hours"},
        markers={"gcs": {"column": "gcs"}, "heart_rate": {"codes": ["hr"]}},
    )
    changes = [
        "update s set gcs = 24 - gcs",  # the same values, in each other's stays
        "update s set gcs = null where id = 1",
        "update s set died = 1 - died",
        "update m set hours = 30 where id = 1",
        "insert into m select * from m where id = 2",
        "delete from s where id = 2",
    ]
    with postgres.connect() as server, open_draft(load_study(study), tmp_path / "out") as build:
        server.execute("create table s (id, died, gcs, note) as values (1, 0, 15, 'a'), (2, 1, 9, 'b')")
        server.execute("create table m (id, hours, hr) as values (1, 1, 80), (2, 1, 90)")
        digests = [build.input_digest]
        server.execute("update s set note = 'moves the row to the end' where id = 1")
        assert build.input_digest == digests[0]
        for change in changes:
            server.execute(change)
            digests.append(build.input_digest)
        assert len(set(digests)) == len(digests)
        # A release records what was landed, whatever the server holds by then.
        build.database.run(LANDING, draft=build)
        server.execute("drop table s, m")
        assert build.input_digest == digests[-1]


def save_workbook(reader, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(reader.folder / "a.xlsx")
    return book


def test_workbook_cells_become_canonical_text(reader):
    names = ["whole", "double", "flag", "day", "moment", "span", "text", "blank"]
    save_workbook(reader, Data=[["A title"], [], names, [], [CELLS[name][0] for name in names]])
    assert reader.numbered("a.xlsx", names) == [(0, 5, *(CELLS[name][3] for name in names))]


def test_a_workbooks_number_cannot_pass_for_grouped_thousands(reader):
    save_workbook(reader, Data=[["ph"], [7.345], ["7,2"], [0.125]])
    assert reader.cells("a.xlsx", ["ph"]) == [("7.3450",), ("7,2",), ("0.125",)]


def test_a_percentage_is_read_as_the_sheet_shows_it(reader):
    cells = [(0.97, "0%"), (1, "0.00%"), (0.575, "0.0\\ %"), (97, '0"%"'), (96, "0\\%"), (0.5, "General"), ("NA", "0%")]
    book = save_workbook(reader, Data=[[], [None, "spo2"], *([None, value] for value, _ in cells)])
    for row, (_, shown_as) in enumerate(cells, 3):
        book["Data"].cell(row, 2).number_format = shown_as
    book.save(reader.folder / "a.xlsx")
    assert [text for [text] in reader.cells("a.xlsx", ["spo2"])] == ["97%", "100%", "57.5%", "97", "96", "0.5", "NA"]


def test_a_workbooks_impossible_date_harms_no_other_cell(reader):
    book = save_workbook(reader, Data=[["id", "born"], [1, 1e7], [2, -1e9], [3, 1e300], [4, 46022]])
    for [cell] in book["Data"]["B2:B5"]:
        cell.number_format = "yyyy-mm-dd"
    book.save(reader.folder / "a.xlsx")
    assert reader.cells("a.xlsx", ["id"]) == [("1",), ("2",), ("3",), ("4",)]
    assert reader.cells("a.xlsx", ["born"])[3] == ("2025-12-31",)


def test_a_formulas_error_is_not_a_blank(reader):
    save_workbook(reader, Data=[["id", "nlr"], [1, "#DIV/0!"], [2, 3], [3, "#REF!"]])
    assert reader.cells("a.xlsx", ["nlr"]) == [("#DIV/0!",), ("3",), ("#REF!",)]


def test_midnight_among_a_workbooks_times_is_a_time(reader):
    midnight, noon = datetime(2025, 2, 1), datetime(2025, 2, 1, 12)
    save_workbook(reader, Data=[["at", "on"], [midnight, midnight], [noon, midnight]])
    assert reader.cells("a.xlsx", ["at", "on"])[0] == ("2025-02-01 00:00:00", "2025-02-01")


@pytest.mark.parametrize("name", ["synthetic.xls", "synthetic.xlsb", "synthetic.ods"])
def test_older_and_open_workbooks(reader, name):
    """Each has a title, a header and two rows of typed cells. In Excel's, the two ids are one merged cell."""
    reader.write(name, (Path(__file__).parent / name).read_bytes())
    assert reader.numbered(name, ["id", "größe", "at", "died"]) == [
        (0, 3, "123", "7.35", "2025-02-01 14:05:00", "true"),
        (0, 4, "123", "<0,5", "2025-02-02 00:00:00", "false"),
    ]


def test_merged_rows_that_the_reader_cannot_see_are_refused(reader):
    with ZipFile(Path(__file__).parent / "synthetic.ods") as plain, ZipFile(reader.folder / "a.ods", "w") as merged:
        for part in plain.namelist():
            merged.writestr(part, plain.read(part).replace(b'rows-spanned="1"', b'rows-spanned="2"'))
    assert "Save it as .xlsx" in reader.refusal("a.ods", ["id"])


def test_the_sheet_is_found_by_its_columns_or_must_be_named(reader):
    save_workbook(reader, Notes=[["Read me"]], Old=[["id", "ph"], [1, 7.1]], New=[["id", "ph", "crp"], [2, 7.2, 9]])
    assert reader.cells("a.xlsx", ["id", "crp"]) == [("2", "9")]
    assert "`sheet`" in reader.refusal("a.xlsx", ["id", "ph"])
    assert reader.cells("a.xlsx", ["id", "ph"], sheet="old") == [("1", "7.1")]
    assert "Did you mean 'New'" in reader.refusal("a.xlsx", ["id"], sheet="News")


def test_a_sheet_with_two_header_rows_merged_cells_and_a_legend(reader):
    rows = [["id", "Gases", None], [None, "PaO2", "FiO2"], [1, 80, 21], [None, 70, 40], [2, 60, 50], [], ["Key", "a"]]
    book = save_workbook(reader, Data=rows)
    book["Data"].merge_cells("B1:C1")
    book["Data"].merge_cells("A3:A4")
    book.save(reader.folder / "a.xlsx")
    assert "`header_rows: 2`" in reader.refusal("a.xlsx", ["id", "FiO2"])
    assert "`last_row: 5`" in reader.refusal("a.xlsx", ["id", "FiO2"], header_rows=2)
    assert reader.cells("a.xlsx", ["id", "FiO2"], header_rows=2, last_row=5) == [("1", "21"), ("1", "40"), ("2", "50")]


def test_a_workbook_over_the_limits(reader, monkeypatch):
    book = save_workbook(reader, Data=[["id"], [1]])
    book["Data"]["XFD1000000"] = "stray"
    book.save(reader.folder / "a.xlsx")
    assert "1,000,000 rows and 16,384 columns" in reader.refusal("a.xlsx", ["id"])
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 1000)
    assert "unpacked, it is over the limit" in reader.refusal("a.xlsx", ["id"])


@pytest.mark.parametrize(("suffix", "kind"), [("sav", "sav"), ("dta", "dta"), ("xpt", "xport"), ("sas7bdat", None)])
def test_spss_stata_and_sas_files(reader, monkeypatch, suffix, kind):
    monkeypatch.setattr(statistical, "_BATCH_CELLS", 8)
    days = [date(2025, 2, 1), None, None, date(2025, 2, 2)]
    frame = pd.DataFrame({"id": [1, 2, None, 4], "ph": [7.35, None, None, 7], "sex": ["f", "", "", "m"], "day": days})
    if kind:
        getattr(pyreadstat, f"write_{kind}")(frame, reader.folder / f"a.{suffix}")
    else:  # pyreadstat writes no .sas7bdat, so the ReadStat library wrote these rows
        reader.write("a.sas7bdat", (Path(__file__).parent / "synthetic.sas7bdat").read_bytes())
    assert reader.numbered(f"a.{suffix}", list(frame)) == [
        (0, 1, "1", "7.35", "f", "2025-02-01"),
        (0, 2, "2", None, None, None),
        (0, 4, "4", "7", "m", "2025-02-02"),
    ]


def test_spss_codes_declared_missing_values_and_long_durations(reader):
    pyreadstat.write_sav(
        pd.DataFrame({"died": [1, 9], "hours": [31 * 3600 + 1200, 60]}),
        reader.folder / "a.sav",
        variable_value_labels={"died": {1: "yes"}},
        missing_ranges={"died": [9]},
        variable_format={"hours": "TIME8"},
    )
    assert reader.cells("a.sav", ["died", "hours"]) == [("1", "31:20:00"), (None, "0:01:00")]


@pytest.mark.parametrize(
    ("suffix", "kind", "shown_as", "stored", "text"),
    [
        ("dta", "dta", "%tdnn/dd/CCYY", 23773, "2025-02-01"),
        ("dta", "dta", "%tcnn/dd/ccYY_hh:MM", (23773 * 24 + 14) * 3_600_000, "2025-02-01 14:00:00"),
        ("dta", "dta", "%tchh:MM:SS_AM", 31 * 3_600_000, "31:00:00"),
        ("xpt", "xport", "WORDDATE18.", 23773, "2025-02-01"),
        ("xpt", "xport", "DTDATE9.", 23773 * 86_400, "2025-02-01"),
        ("xpt", "xport", "E8601DN10.", (23773 * 24 + 14) * 3600, "2025-02-01 14:00:00"),
        ("xpt", "xport", "DATETIME20.", 23773 * 86_400, "2025-02-01 00:00:00"),
        ("xpt", "xport", "DTHFL.", 1, "1"),
        ("sav", "sav", "DATE11", (161_548 * 24 + 14) * 3600, "2025-02-01 14:00:00"),
        ("sav", "sav", "MOYR8", 161_548 * 86_400, "2025-02-01"),
    ],
)
def test_a_date_is_a_date_however_it_is_displayed(reader, suffix, kind, shown_as, stored, text):
    write = getattr(pyreadstat, f"write_{kind}")
    write(pd.DataFrame({"at": [float(stored)]}), reader.folder / f"a.{suffix}", variable_format={"at": shown_as})
    assert reader.cells(f"a.{suffix}", ["at"]) == [(text,)]


def test_statas_dates_stored_as_float(reader):
    frame = pd.DataFrame({"on": [23773, None], "at": [23773 * 86_400_000, 0]}, dtype="float32")
    frame.to_stata(reader.folder / "a.dta", write_index=False)
    content = (reader.folder / "a.dta").read_bytes()
    reader.write("a.dta", content.replace(b"%9.0g", b"%td\0\0", 1).replace(b"%9.0g", b"%tc\0\0", 1))
    assert reader.cells("a.dta", ["on"]) == [("2025-02-01",), (None,)]
    assert reader.cells("a.dta", ["at"])[1] == ("1960-01-01 00:00:00",)


def test_an_impossible_date_or_text_in_spss_harms_no_other_cell(reader):
    born = [161_548 * 86_400, 7_000_000 * 86_400, 1e300, None]
    frame = pd.DataFrame({"id": [1, 2, 3, None], "born": born, "note": ["", "", "", "zzzz"]})
    pyreadstat.write_sav(frame, reader.folder / "a.sav", variable_format={"born": "DATE11"})
    reader.write("a.sav", (reader.folder / "a.sav").read_bytes().replace(b"zzzz", b"z\xfczz"))
    assert reader.cells("a.sav", ["id"]) == [("1",), ("2",), ("3",), (None,)]
    first, second, *_ = reader.cells("a.sav", ["born"])
    assert first == ("2025-02-01",)
    assert second[0].startswith("20748-")


def test_statas_single_precision_keeps_its_digits(reader):
    pd.DataFrame({"ph": [7.35]}, dtype="float32").to_stata(reader.folder / "a.dta", write_index=False)
    assert reader.cells("a.dta", ["ph"]) == [("7.35",)]


@pytest.mark.parametrize(("suffix", "kind"), [("sav", "sav"), ("dta", "dta"), ("xpt", "xport")])
def test_a_cut_off_statistical_file(reader, suffix, kind):
    path = reader.folder / f"a.{suffix}"
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame({"id": range(1000), "ph": 7.35}), path)
    path.write_bytes(path.read_bytes()[:-3003])
    assert "cut off" in reader.refusal(path.name, ["id"])
