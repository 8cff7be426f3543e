"""The shareable report and figures, read as their recipient could: text, tables, chart data and metadata."""

import json
import re
from io import BytesIO

import pandas as pd
import pytest
from pypdf import PdfReader

from sepsimart.dashboard.report.chart_data import chart_data
from sepsimart.dashboard.report.contents import whole_report
from sepsimart.dashboard.report.pdf_file import report_pdf
from sepsimart.dashboard.report.word_file import report_word
from sepsimart.dashboard.report.writing import read_report
from sepsimart.orchestration.exports.figures import write_figures
from sepsimart.python_assets.display.blocks import Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.contents import read_contents
from sepsimart.python_assets.warehouse.connection import open_release
from tests.dashboard.documents import pdf_pages, without_figures, word_parts, word_tables
from tests.dashboard.releases import altered, page, titled, with_display_keys
from tests.support.commands import sepsimart

pytestmark = pytest.mark.xdist_group("shared documents")
COUNTS = {"Stays", "Events", "Patients", "Excluded", "Missing", "n", "Rows", "Values", "Stays evaluated"}
COUNTS |= {"Stays with an outcome", "Their events", "Training stays", "Stays imputed"}
RARE = "update covariate_values set level = 'kuru' where covariate = 'sex' and stay_id < 'synthetic-005'"


@pytest.fixture(scope="module")
def out(demo_out, tmp_path_factory):
    """The demo, with a diagnosis that few patients have."""
    tables = ("baseline_table", "cox_terms", "subgroup_metrics", "subgroup_calibration_bins")
    named = (f"update {table} set level = 'kuru' where level = 'male'" for table in tables)
    return altered(demo_out, tmp_path_factory.mktemp("rare"), RARE, *named)


@pytest.fixture(scope="module")
def report(out):
    return read_report(out, None, is_internal=False)[0]


def assert_private_text_is_absent(text, demo, out):
    [digests] = demo.sql("select input_digest, study_digest from release").to_numpy()
    assert [found for found in ("kuru", "synthetic_stays", str(out), *digests) if found in text] == []
    assert not re.search(r"synthetic-\d", text)


def assert_rounded(texts):
    counts = [int(n.replace(",", "")) for text in texts for n in re.findall(r"\d+(?:,\d{3})*", text)]
    assert [n for n in counts if n % 5 or n == 5] == []
    return len(counts)


def test_every_count_of_the_word_tables_is_rounded(report, demo, out):
    data = report_word(without_figures(report))
    tables = word_tables(data)
    assert sum(assert_rounded(rows[name]) for rows in tables.values() for name in COUNTS & set(rows.columns)) > 200
    table_1 = tables["Characteristics by outcome"]
    assert assert_rounded(table_1.columns) == 3
    assert assert_rounded(re.findall(r"(\d+) \(\d+%\)", table_1.to_string())) > 5
    assert list(tables["The terms of the index"].columns) == ["Marker", "Weight", "x"]
    assert not re.search(r"Log-odds = [-\d]", tables["Each score's equation"].to_string())
    assert_private_text_is_absent(word_parts(data), demo, out)


def test_every_count_of_the_charts_data_is_rounded(report, demo, out):
    frames = list(map(chart_data, report.figures))
    assert not [rows for rows in frames if "is_stay" in rows and rows["is_stay"].any()]
    text = "\n".join(rows.to_csv() for rows in frames)
    assert assert_rounded(re.findall(r"\d+ of \d+|\d+ stays", text)) > 30
    counts = (rows.filter(regex="^n_|^at_risk$").stack().dropna() for rows in frames)
    assert sum(assert_rounded(cells.astype(str)) for cells in counts) > 10
    assert_private_text_is_absent(text, demo, out)


@pytest.mark.slow
def test_the_files_hold_nothing_private(report, demo, out, tmp_path):
    data = report_pdf(report)
    reader = PdfReader(BytesIO(data))
    assert not reader.attachments
    metadata = [str(reader.metadata), reader.xmp_metadata.stream.get_data().decode()]
    assert_private_text_is_absent("\n".join([*pdf_pages(data), *metadata]), demo, out)
    write_figures(report, tmp_path, "svg")
    assert len(list(tmp_path.glob("*.svg"))) > 15
    assert_private_text_is_absent("\n".join(file.name + file.read_text() for file in tmp_path.iterdir()), demo, out)


@pytest.mark.slow
def test_a_reader_of_the_shareable_export_could_write_the_same_report(report, out, tmp_path):
    assert sepsimart("export", tmp_path, "--shareable", "--out", out).status == 0
    again = whole_report(Release({file.stem: pd.read_parquet(file) for file in tmp_path.glob("*.parquet")}.get))
    assert word_parts(report_word(without_figures(again))) == word_parts(report_word(without_figures(report)))
    for first, second in zip(report.figures, again.figures, strict=True):
        assert (first.caption, chart_data(first).to_csv()) == (second.caption, chart_data(second).to_csv())


def test_internal_figures_never_replace_shareable_ones(report, tmp_path):
    shareable = without_figures(report)
    write_figures(shareable, tmp_path, "svg")
    with pytest.raises(InputError, match="its readers would get patient data"):
        write_figures(type(report)(report.about, True, {}), tmp_path, "svg")


def test_a_form_that_is_given_again_takes_the_present_labels_and_units(report, out, demo_out, tmp_path):
    def lactate(blocks):
        rows = next(block for block in blocks if isinstance(block, Table)).rows
        [(name, everyone, *_)] = rows[rows["Variable"].str.contains("actate")].to_numpy()
        return name, float(everyone.split()[0])

    relabelled = with_display_keys(
        demo_out, tmp_path, labels={"lactate": "Blood lactate"}, display_units={"lactate": "mg/dL"}
    )
    (tmp_path / "later").mkdir()
    (tmp_path / "later" / "disclosures").symlink_to(out / "disclosures")

    def given_again(patch):
        change = f"update release set release_id = 'r2', settings = json_merge_patch(settings, '{json.dumps(patch)}')"
        later = altered(relabelled, tmp_path / "later", change)
        with open_release(later / "warehouse.duckdb") as connection:
            contents = read_contents(later, connection, shareable=True)
            assert "other than of labels and display units" in contents.why_behind
            return Release({export.table.name: export.rows.df() for export in contents.tables}.get)

    name, median = lactate(report.sections["Overview"])
    release = given_again({"validation": {"folds": 7}})
    assert release.settings["validation"]["folds"] == 5
    table = titled(page(release, "Overview"), "Characteristics by outcome")
    assert lactate([table]) == ("Blood lactate (mg/dL)", pytest.approx(median * 9.01, rel=1e-3))
    # The label may be meant for the new summary, which the form does not hold.
    assert given_again({"markers": {"lactate": {"take": "mean"}}}).name_and_unit("lactate") == name
