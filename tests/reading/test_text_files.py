import gzip

import pyarrow.parquet as pq
import pytest

from sepsimart.python_assets.inputs.reading import delimited

HEADER = "id,name,lactate,died\n"
ROWS = "P001,Zoë Müller,2.5,no\nP002,Ann Lee,,yes\nP003,Bo Wu,<0.5,no\nP004,Al Roe,11,yes\n"
CLEAN = HEADER + ROWS
TABLE = [("P001", "2.5", "no"), ("P002", None, "yes"), ("P003", "<0.5", "no"), ("P004", "11", "yes")]


def each_row(template):
    return "".join(template.format(line, n=n) + "\n" for n, line in enumerate(ROWS.splitlines(), 1))


SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", " , "),
    "quotes after spaces": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Sepsis audit, 2025\nid\n\n" + CLEAN,
    "padded title": "Sepsis audit,,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "header's case and spaces": " ID,Name,LACTATE\u00a0,Died \n" + ROWS,
    "wrapped header cell": 'id,"full\nname",lactate,died\n' + ROWS,
    "wrapped cell": CLEAN.replace("Ann Lee", '"Lee, Ann\nsee notes"'),
    "rule under the header": HEADER + "--,----,-------,----\n" + ROWS,
    "padded with NUL": CLEAN.replace("P001", "P001\0"),
    "header repeated": CLEAN.replace("P003", HEADER + "P003"),
    "remark below": CLEAN + "\n(4 rows affected)\n",
    "R's row names": HEADER + each_row("{n},{}"),
    "R's unnamed first column": "," + HEADER + each_row("{n},{}"),
    "separator ends each row": HEADER + each_row("{},"),
    "separator ends the header": HEADER.replace("\n", ",\n") + ROWS,
    "Excel's text formula": CLEAN.replace("P001", '="P001"'),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_ways_of_saving_give_the_same_table(reader, content):
    assert reader.cells(reader.write("a.csv", content)) == TABLE


def test_gzip_and_a_stated_encoding(reader):
    name = reader.write("a.csv.gz", gzip.compress("id,płeć\n1,żona\n".encode("cp1250")))
    assert reader.cells(name, ["PŁEĆ"], encoding="windows-1250") == [("żona",)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_accents_survive(reader, encoding):
    name = reader.write("a.csv", "Größe,unit\n1,µmol/L\n".encode(encoding))
    assert reader.cells(name, ["größe", "unit"]) == [("1", "µmol/L")]


@pytest.mark.parametrize(("encoding", "row"), [("windows-1252", 2), ("utf-16", 1)])
def test_excels_encodings_are_refused_with_the_key_that_reads_them(reader, encoding, row):
    name = reader.write("a.csv", CLEAN.replace(",", "\t").replace("\n", "\r\n").encode(encoding))
    message = reader.refusal(name)
    assert message.startswith(f"a.csv, row {row}: it is not text in UTF-8")
    assert "`stays.encoding` (for `init`, --encoding)" in message
    assert encoding in message
    assert reader.cells(name, encoding=encoding) == TABLE
    assert reader.cells(name, ["name"], encoding=encoding)[0] == ("Zoë Müller",)


@pytest.mark.parametrize(("written", "stated"), [("utf-16", "windows-1252"), ("utf-16-le", None)])
def test_utf_16_that_passes_for_another_encoding_is_named(reader, written, stated):
    assert "or utf-16 for" in reader.refusal(
        reader.write("a.csv", "id,lactate\n1,2\n".encode(written)), encoding=stated
    )


@pytest.mark.parametrize("head_bytes", [1 << 24, 2000])
@pytest.mark.parametrize(
    ("first", "second", "stated"), [("utf-8", "cp1252", None), ("cp1252", "utf-8", "windows-1252")]
)
def test_joined_exports_in_two_encodings_are_refused(reader, monkeypatch, head_bytes, first, second, stated):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", head_bytes)
    part = '1;Süd;"two\nlines"\n' * 200
    name = reader.write("a.csv.gz", gzip.compress(f"id;ward;note\n{part}".encode(first) + part.encode(second)))
    message = reader.refusal(name, ["id", "ward"], encoding=stated)
    assert message.startswith("a.csv.gz, row 202: ")
    assert "mixes encodings" in message


def test_an_accent_stored_apart_is_joined_to_its_letter(reader):
    assert reader.cells(reader.write("a.csv", "id,ward\n1,Su\u0308d\n"), ["ward"]) == [("S\u00fcd",)]


def test_rows_are_numbered_as_in_a_spreadsheet(reader):
    name = reader.write("a.csv", 'Title\nid,"a\nb"\n00123,1\n\n \n123,"x\ny"\n,\n,2\n')
    assert reader.numbered(name, ["id", "id"]) == [(0, 3, "00123", "00123"), (0, 6, "123", "123"), (0, 8, None, None)]


def test_numbering_holds_across_batches(reader, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 1 << 16)
    lines = (" " if number % 1000 == 0 else f"{number},1" for number in range(2, 250_000))
    rows = reader.numbered(reader.write("a.csv", "line,x\n" + "\n".join(lines)), ["line"])
    assert len(rows) == 249_998 - 249
    assert all(str(number) == cell for _, number, cell in rows)


def test_unmapped_columns_never_reach_the_disk(reader):
    reader.cells(reader.write("a.csv", CLEAN))
    [copy] = reader.scratch.iterdir()
    assert "Ann Lee" not in str(pq.read_table(copy).to_pydict())


def test_names_are_only_text(reader):
    names = ['x"; drop table stays; --', "{{ 1/0 }}", "=1+1"]
    name = reader.write("it's [1].csv", '"x""; drop table stays; --",{{ 1/0 }},=1+1\n1,2,3\n')
    assert reader.cells(name, names) == [("1", "2", "3")]


def test_only_a_header_is_a_table_without_rows(reader):
    assert reader.cells(reader.write("a.csv", HEADER.rstrip())) == []


@pytest.mark.parametrize("row", ["P000,Jo Ng,haemolysed,no", "P000,,,", "P000,Jo Ng,NA,", ",Jo Ng,3,no"])
def test_an_odd_stay_at_either_end_is_still_a_stay(reader, row):
    assert len(reader.cells(reader.write("a.csv", f"{HEADER}{row}\n{ROWS}{row}\n"))) == 6


NEEDS_A_KEY = {
    "units under the header": (HEADER + ",,mmol/L,\n" + ROWS, "header_rows", 2),
    "names across two rows": ("id,name,Labs,died\n,,lactate,\n" + ROWS, "header_rows", 2),
    "most names in the lower row": ("id,Person,Labs,Result\n,name,lactate,died\n" + ROWS, "header_rows", 2),
    "legend": (CLEAN + "\nKey,1,survived,\n,2,died,\n", "last_row", 5),
    "short legend": (CLEAN + "\nyes,died in hospital\nno,went home\n", "last_row", 5),
    "totals": (CLEAN + "Total,,14,2\n", "last_row", 5),
    "unlabelled sums": (CLEAN + "\n,,14,2\n", "last_row", 5),
}


@pytest.mark.parametrize(("content", "key", "value"), NEEDS_A_KEY.values(), ids=NEEDS_A_KEY)
def test_a_doubtful_layout_names_the_key_that_settles_it(reader, content, key, value):
    name = reader.write("a.csv", content)
    assert f"`{key}: {value}`" in reader.refusal(name)
    assert reader.cells(name, **{key: value}) == TABLE


def test_a_group_heading_tells_columns_apart(reader):
    name = reader.write("a.csv", "id,Day 1,,Day 2,\n,pH,CRP,pH,CRP\n1,7.1,10,7.3,20\n")
    assert "Use 'Day 1 CRP' or 'Day 2 CRP'" in reader.refusal(name, ["id", "crp"], header_rows=2)
    assert reader.cells(name, ["id", "day 2 crp"], header_rows=[1, 2]) == [("1", "20")]


REFUSED = {
    "too many fields": (CLEAN.replace("<0.5", "0,5"), {}, "line 4: it has 5 fields"),
    "too few fields": (CLEAN.replace("Ann Lee,", ""), {}, "line 3: it has 3 fields"),
    "cut off": (CLEAN + "P005,Bo", {}, "line 6: it has 2 fields"),
    "cut off after the id": (CLEAN + "P005", {}, "line 6: it has 1 field"),
    "many ragged rows": (CLEAN + ROWS * 9 + "P005,Bo\n" * 500, {}, "line 42"),
    "unquoted decimal commas": (HEADER + each_row("{},5"), {}, "line 2: it has 5 fields"),
    "row names or a last separator": (HEADER + each_row("{n},{}").replace("no", "").replace("yes", ""), {}, "row name"),
    "a quote left open": (CLEAN.replace(",,yes", ',,"yes'), {}, "line 3: a quote opens"),
    "two stray quotes": (CLEAN.replace("Ann", '"Ann').replace("Wu", 'Wu"'), {}, "line 3: a quote opens"),
    "no header": (ROWS, {}, "there is no header"),
    "a stay taken for the header": (ROWS, {"header_rows": 1}, "no header"),
    "header_rows swallows a stay": (CLEAN, {"header_rows": 2}, "no header"),
    "the table outgrew last_row": (CLEAN, {"last_row": 4}, "row 5: the table goes on"),
    "twice the same name": (CLEAN.replace("name", "died"), {}, "columns 2 and 4"),
    "empty": ("", {}, "it is empty"),
    "not text": (b"\x00\x81\x8d" * 99, {}, "not text"),
    "UTF-16 without its mark": (CLEAN.encode("utf-16-le"), {}, "as UTF-8"),
    "a key of another format": (CLEAN, {"sheet": "One"}, "`sheet` does not apply"),
    "a long cell": (CLEAN.replace("11", "1" * 10_001), {}, "row 5: a cell of 'lactate' has 10,001"),
    "a long row": (CLEAN + ROWS * 40 + "P5," + "x" * (9 << 20) + ",1,no\n", {}, "limit of 4 MB"),
    "too many columns": ("x," * 10_000 + CLEAN, {}, "limit is 10,000"),
}


@pytest.mark.parametrize(("content", "keys", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_cause_and_no_patient(reader, content, keys, cause):
    message = reader.refusal(reader.write("a.csv", content), **keys)
    assert cause in message
    assert not any(private in message for private in ("P00", "Ann", "Bo", "Zoë"))


@pytest.mark.parametrize("missing_bytes", [4, 40])
def test_a_cut_off_gzip_is_refused(reader, missing_bytes):
    assert "cut off" in reader.refusal(reader.write("a.csv.gz", gzip.compress(CLEAN.encode())[:-missing_bytes]))


def test_every_missing_column_is_reported_with_the_nearest_name(reader):
    first, second = reader.refusal(reader.write("a.csv", CLEAN), ["id", "lactat", "dead"]).splitlines()
    assert first == "a.csv: there is no column 'lactat'. Did you mean 'lactate'?"
    assert "'dead'" in second


def test_a_data_row_that_matches_a_name_is_never_quoted(reader):
    name = reader.write("a.csv", "who,code,value\nSmith,lactate,2\nJones,crp,30\n")
    assert "Smith" not in reader.refusal(name, ["smit", "lactate"])


def test_a_file_per_stay_takes_the_id_from_its_name(reader):
    reader.write("set/p007.psv", "hr|hour\n80|1\n")
    reader.write("set/p010.psv", "hour|hr\n1|90\n2|95\n")
    reader.write("set/p011.psv", "hour|hr\n")
    rows = reader.numbered("set/p{stay}.psv", ["Stay", "hr"])
    assert rows == [(0, 2, "007", "80"), (1, 2, "010", "90"), (1, 3, "010", "95")]
    reader.write("set/p012.psv", "hour|hr\n1\n")
    assert reader.refusal("set/*.psv", ["hour", "hr"]).startswith("set/*.psv (file 4 in name order), line 2")


@pytest.mark.parametrize(
    ("path", "cause"), [("b.csv", "no file b.csv"), ("*.tsv", "no file"), (".", "a folder"), ("a.tar.gz", "Unpack")]
)
def test_a_path_that_is_no_table(reader, path, cause):
    reader.write("a.tar.gz", "")
    assert cause in reader.refusal(path)
