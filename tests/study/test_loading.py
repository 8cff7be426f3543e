import pytest

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study_file import load_study
from tests.support.studies import write_study

STUDY = """\
name: Zürich
stays: {path: a.csv}
outcome: {column: died, positive: [yes], negative: [no]}
markers:
  il6: &cytokine {column: IL6, unit: pg/mL}
  il8: {<<: *cytokine, column: IL8}
"""
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_study_file_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "study.yml").write_text(STUDY, encoding, newline="\r\n")
    study = load_study(tmp_path / "study.yml")
    assert (study.name, study.markers["il8"].column, study.markers["il8"].unit) == ("Zürich", "IL8", "pg/mL")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_study_file_in_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "study.yml").write_text(STUDY, encoding)
    with pytest.raises(InputError, match="UTF-8"):
        load_study(tmp_path / "study.yml")


def test_text_pasted_from_a_web_page_or_typed_on_a_mac(tmp_path):
    text = STUDY.replace("[yes]", "[de\u0301ce\u0300s]").replace("a.csv", "e\u0301.csv").replace(" ", "\u00a0")
    (tmp_path / "study.yml").write_text(text, "utf-8")
    study = load_study(tmp_path / "study.yml")
    assert (study.outcome.positive, study.stays.path) == (["d\u00e9c\u00e8s"], "e\u0301.csv")


REFUSED = {
    "a date": (STUDY.replace("died,", "died, as_of: 31/01/2025,"), "as_of: write the date as YYYY-MM-DD"),
    "no header rows": (STUDY.replace("a.csv", "a.csv, header_rows: 0"), "stays.header_rows: give a number"),
    "size": (STUDY + "#" * (1 << 20), "limit of 1 MB"),
    "nesting": ("name: " + "[" * 5000, "limit of 20 levels"),
    "aliases": (ALIASES, "limit of 100,000 values"),
    "an alias of itself": ("name: &a [*a]", "line 1"),
    "a guess": (STUDY.replace("pg/mL", "CONFIRM pg/mL"), "line 5: il6"),
    "a password": (STUDY.replace("a.csv", "'postgresql://me:secret@db/icu', table: t"), "PGPASSWORD"),
    "a password as a parameter": (STUDY.replace("a.csv", "'postgresql://db?password=secret', table: t"), "PGPASSWORD"),
    "a web address": (STUDY.replace("a.csv", "'https://example.org/a.csv'"), "download"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "study.yml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause) as refused:
        load_study(tmp_path / "study.yml")
    assert "secret" not in str(refused.value)


def test_a_single_export_needs_no_list(tmp_path):
    [export] = load_study(write_study(tmp_path, "id", export={"to": "shared", "shareable": True})).export
    assert (export.to, export.shareable) == ("shared", True)
