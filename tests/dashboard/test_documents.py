"""The Word and PDF reports: their numbers are the warehouse's, and a study's text stays text."""

import re
import stat

import docx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from sepsimart import Warehouse
from sepsimart.dashboard.report import equations, methods
from sepsimart.dashboard.report.contents import whole_report
from sepsimart.dashboard.report.html_file import report_html
from sepsimart.dashboard.report.pdf_file import report_pdf
from sepsimart.dashboard.report.word_file import report_word
from sepsimart.python_assets.display.blocks import Table
from tests.dashboard.documents import pdf_pages, plain, without_figures, word_tables, write_outline
from tests.dashboard.releases import altered, opened, page, titled, with_display_keys, words
from tests.support.commands import sepsimart

pytestmark = pytest.mark.xdist_group("documents")
MARKUP = '#read("/x") *b* $x$ @a <w:p/> & \\'
SCRIPTS = "лактат γαλακτικό לקטט"


@pytest.fixture(scope="module")
def internal(demo_out):
    with opened(demo_out) as release:
        return without_figures(whole_report(release))


@pytest.fixture(scope="module")
def tables(internal):
    return word_tables(report_word(internal))


def numbers(cells):
    return np.array([[float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*", cell)] for cell in cells])


def assert_printed(cells, values, decimals):
    np.testing.assert_allclose(numbers(cells), np.asarray(values, dtype=float), rtol=0, atol=0.5001 * 10**-decimals)


def test_the_performance_is_the_warehouses(tables, demo):
    metrics = demo.sql("from metrics join scorers using (scorer) where validation = 'cv'").set_index(
        ["metric", "label"]
    )
    for title, columns in {
        "Performance": {
            "AUROC": ("auroc", 3),
            "Brier score": ("brier", 3),
            "Calibration slope": ("calibration_slope", 2),
        },
        "At the alert threshold": {"Sensitivity": ("sensitivity", 2), "PPV": ("ppv", 2)},
    }.items():
        for header, (metric, decimals) in columns.items():
            expected = metrics.loc[metric].loc[tables[title]["Score"], ["estimate", "ci_low", "ci_high"]]
            assert_printed(tables[title][header], expected, decimals)


def test_every_delong_test_is_there(tables, demo):
    printed = pd.concat(rows for title, rows in tables.items() if title.startswith("DeLong"))
    expected = demo.sql(
        """
        select a.label as a, b.label as b, comparisons.* from comparisons
        join scorers as a on a.scorer = scorer_a join scorers as b on b.scorer = scorer_b where validation = 'cv'
        """
    ).set_index(["a", "b"])
    assert len(printed) == len(expected) > 100
    expected = expected.loc[list(zip(printed["Score A"], printed["Score B"], strict=True))]
    assert_printed(printed["A - B (95% CI)"], expected[["auroc_difference", "ci_low", "ci_high"]], 3)
    assert_printed(printed["Stays"], expected[["n_stays"]], 0)
    for header, column in {"p": "p_value", "Holm's p": "p_holm"}.items():
        assert_printed(printed[header], expected[[column]].clip(lower=0.001), 3)


def test_table_1_and_the_flow_are_counted_from_the_stays(tables, demo):
    stays = demo.sql(
        "select outcome, value from stays left join (from marker_values where marker = 'lactate') using (stay_id)"
    )
    known = stays.dropna(subset="outcome")
    groups = [known["value"], *(known.loc[known["outcome"] == side, "value"] for side in (0, 1))]
    table = tables["Characteristics by outcome"].set_index("Variable")
    assert numbers(table.columns[:3]).ravel().tolist() == list(map(len, groups))
    row = table.loc["Lactate (mmol/L)"]
    assert_printed(row.iloc[:3], [values.quantile([0.5, 0.25, 0.75]) for values in groups], 3)
    assert_printed([row["Missing"]], [[values.isna().sum() for values in groups]], 0)
    flow = tables["Stays in each analysis"]
    assert flow.iloc[:2, 1:].to_numpy().tolist() == [["135", ""], [str(len(known)), str(len(groups[2]))]]


def test_the_hazard_ratios_are_the_warehouses(tables, demo):
    terms = demo.sql("from cox_terms join markers on marker = variable where model = 'all_stays'").set_index("label")
    printed = tables["Hazard ratios in each term's unit"].set_index("Term").loc[terms.index]
    assert_printed(printed["Per SD"], terms[["hazard_ratio_per_sd", "ci_low_per_sd", "ci_high_per_sd"]], 2)
    # Also a ratio of 1.00007 shows how far it and its interval are from 1.
    distances = terms[["hazard_ratio", "ci_low", "ci_high"]].to_numpy() - 1
    errors = np.abs(numbers(printed["Hazard ratio"]) - 1 - distances)
    assert (errors.max(axis=1) <= 0.05 * np.abs(distances).max(axis=1)).all()


def test_the_three_formats_have_the_same_rows_and_every_page_is_marked(internal, tables):
    pages, html = pdf_pages(report_pdf(internal)), report_html(internal).decode()
    assert len(pages) > 5
    assert all(internal.banner in text for text in pages)
    assert "Internal: exact counts" in html
    text = "".join(pages).replace(" ", "")
    blocks = [block for section in internal.sections.values() for block in section if isinstance(block, Table)]
    assert len(blocks) == len(tables) == html.count("<table>")
    for block, in_word in zip(blocks, tables.values(), strict=True):
        assert block.rows.astype(str).map(plain).to_numpy().tolist() == in_word.to_numpy().tolist()
        for row in in_word.to_numpy():
            assert "".join(row).replace(" ", "") in text, block.title


def test_the_printed_index_gives_the_published_probabilities(tables, demo):
    terms = tables["The terms of the index"]
    assert set(terms["x"]) == {"log₁₀(1 + value)"}
    weight, failed, intact = (numbers(terms[column]).ravel() for column in ("Weight", "Failed", "Intact"))
    values = demo.sql("from marker_values join markers using (marker)").pivot(
        index="stay_id", columns="label", values="value"
    )
    x = np.log10(1 + values[terms["Marker"].str.replace(r" \(.*", "", regex=True)])
    energy = ((x - failed) / (intact - failed)).clip(0, 1)
    index = (energy * weight).sum(axis=1) / (energy.notna() * weight).sum(axis=1)
    [(intercept, slope, _)] = numbers(tables["Each score's equation"]["Equation"][:1])
    published = demo.sql("from scores where scorer = 'bei'").set_index("stay_id")["probability"].dropna()
    np.testing.assert_allclose(expit(intercept + slope * (1 - index[published.index])), published, atol=1e-4)


def test_the_printed_regressions_give_the_published_probabilities_whatever_the_display_units(admission_out, tmp_path):
    warehouse = Warehouse(admission_out)
    with opened(with_display_keys(admission_out, tmp_path, display_units={"lactate": "mg/dL"})) as release:
        table = titled(equations.blocks(release, None), "Coefficients").rows.set_index("Term").map(plain)
        labels = release.labels(["logistic", "biomarker_only", "biomarker_extended"])
    assert "Lactate (mmol/L)" in table.index
    inputs = warehouse.sql(
        """
        select stay_id, label as term, value from marker_values join markers using (marker)
        union all select stay_id, concat_ws(': ', covariate, level), coalesce(value, 1) from covariate_values
        """
    ).pivot(index="stay_id", columns="term", values="value")
    inputs = inputs.fillna(dict.fromkeys(inputs.filter(like=": "), 0)).assign(Intercept=1)
    for scorer, label in labels.items():
        coefficients = table.loc[table[label] != "", label].astype(float).rename(lambda term: term.split(" (")[0])
        held_out = f"from predictions where scorer = '{scorer}' and validation = 'holdout'"
        published = warehouse.sql(held_out).set_index("stay_id")["probability"]
        complete = inputs.loc[published.index, coefficients.index].dropna()
        assert len(complete) > 100
        np.testing.assert_allclose(expit(complete @ coefficients), published[complete.index], atol=1e-3)


def test_the_methods_define_the_biomarker_model_as_it_was_fitted(admission_out, tmp_path):
    with opened(altered(admission_out, tmp_path, "delete from model_coefficients where predictor = 'nlr'")) as release:
        text = words(methods.blocks(release, None))
    assert "unpenalised logistic regression on Lactate and Procalcitonin alone" in text
    assert "A variant added C-reactive protein." in text


def test_only_the_studys_own_scorers_are_put_down_to_its_code(demo_out, tmp_path):
    added = (
        "insert into scorers (scorer, label, kind) values ('course', 'Ours', 'learner'), ('mine', 'Mine', 'learner')"
    )
    with opened(altered(demo_out, tmp_path, added)) as release:
        assert "The study added Mine, fitted" in words(methods.blocks(release, None))
        rows = titled(equations.blocks(release, None), "Each score's equation").rows
    assert list(rows.loc[rows["Equation"].str.contains("own code"), "Score"]) == ["Mine"]


def test_too_few_stays_is_not_the_reason_where_stays_are_many(admission_out, tmp_path):
    """Nothing dates these stays, no predictor has a curve, and then no score is fitted."""
    with opened(altered(admission_out, tmp_path, "delete from model_dependence")) as release:
        text = words([*page(release, "Data and drift"), *page(release, "Models")])
    assert ("takes a time zero" in text, "no predictor is a number" in text, "too few" in text) == (True, True, False)
    with opened(altered(admission_out, tmp_path, "delete from scorers where kind in ('index', 'learner')")) as release:
        assert page(release, "Overview")[0].title.startswith("This study fits no score")


@pytest.mark.parametrize("suffix", ["docx", "pdf"])
def test_any_text_stays_text_and_an_internal_file_is_private(demo_out, tmp_path, suffix):
    labels = {"lactate": SCRIPTS, "urea": MARKUP, "sofa": "bell\a"}
    out = with_display_keys(demo_out, tmp_path, labels=labels)
    outline = write_outline(tmp_path, {"Table 1": "Characteristics by outcome", "Figure 1": "Marker weights"})
    file = tmp_path / "new" / f"report.{suffix}"
    assert sepsimart("report", file, "--internal", "--outline", outline, "--out", out).status == 0
    assert not (file.stat().st_mode | file.parent.stat().st_mode) & stat.S_IRWXO
    assert not (out / "disclosures").exists()
    if suffix == "pdf":
        text = " ".join(pdf_pages(file.read_bytes()))
        assert text.count(MARKUP) == text.count("лактат") == 3  # Table 1, the figure, and the panel
    else:
        assert f"{MARKUP} (mmol/L)" in set(word_tables(file.read_bytes())["Characteristics by outcome"]["Variable"])
        document = docx.Document(file)
        assert document.sections[0].header.paragraphs[0].text.startswith("Internal")
        assert len(document.inline_shapes) == 1


def test_a_letter_that_no_font_has_is_not_drawn_as_a_box(demo_out, tmp_path):
    out = with_display_keys(demo_out, tmp_path, labels={"age": "\U0003134a"})
    outline = write_outline(tmp_path, {"Table 1": "Characteristics by outcome"})
    finished = sepsimart("report", tmp_path / "r.pdf", "--internal", "--outline", outline, "--out", out)
    assert (finished.status, "CJK characters" in finished.err, (tmp_path / "r.pdf").exists()) == (2, True, False)


def test_a_word_file_that_an_author_saved_is_not_replaced(demo_out, tmp_path):
    file, outline = tmp_path / "paper.docx", write_outline(tmp_path, {"Table 1": "Stays in each analysis"})
    command = ("report", file, "--internal", "--outline", outline, "--out", demo_out)
    assert [sepsimart(*command).status for _ in range(2)] == [0, 0]
    document = docx.Document(file)
    document.core_properties.last_modified_by = "An author"
    document.save(file)
    edited = file.read_bytes()
    assert (sepsimart(*command).status, file.read_bytes()) == (2, edited)
    file.write_text("no Word file")
    assert "Move it away" in sepsimart(*command).err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- Hazard ratios", "an outline is YAML"),
        ("", "an outline is YAML"),
        ("Figure 1: Calibration\nFigure 1: ROC curves", "'Figure 1' is given twice"),
        pytest.param("Figure 1: Hazard ratio", "The nearest are “Hazard ratios”", marks=pytest.mark.slow),
        pytest.param("F: {title: x, choose: {Model: ebm}}", "options of “Model” are all_stays", marks=pytest.mark.slow),
        pytest.param("F: {title: x, choose: {Colour: red}}", "Divide the stays by", marks=pytest.mark.slow),
    ],
)
def test_a_faulty_outline_gets_a_message(demo_out, tmp_path, text, said):
    (outline := tmp_path / "outline.yml").write_text(text)
    finished = sepsimart("report", tmp_path / "r.pdf", "--internal", "--outline", outline, "--out", demo_out)
    assert (finished.status, said in finished.err) == (2, True), finished.err
