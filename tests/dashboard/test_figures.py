"""`sepsimart figures`, and the outlines of the two papers."""

import re
import stat
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image, ImageColor
from pypdf import PdfReader

from sepsimart.dashboard.report import outline as outlines
from sepsimart.dashboard.report.contents import whole_report
from sepsimart.dashboard.report.pictures import column_picture
from sepsimart.dashboard.report.print_style import for_print, views
from sepsimart.python_assets.display.blocks import Table
from sepsimart.python_assets.display.charts.style import specification
from tests.dashboard.documents import word_tables, write_outline
from tests.dashboard.releases import FORMULA, opened, with_display_keys
from tests.support.commands import sepsimart

PAPERS = Path(__file__).parents[2] / "examples" / "papers"
ITEMS = {"Figure 1": "How well each score ranks, in cross-validation", "Figure 2": "Selection of the cohort"}


def figures(out, folder, *options, items=ITEMS):
    outline = write_outline(folder.parent, items)
    return sepsimart("figures", folder, "--outline", outline, "--out", out, *options)


def test_each_figure_has_its_data_and_no_cell_is_a_formula(demo_out, demo, tmp_path):
    out = with_display_keys(demo_out, tmp_path, labels={"bei": FORMULA, "sofa": "乳酸"})
    folder = tmp_path / "figures"
    assert figures(out, folder, "--internal").status == 0
    captions = pd.read_csv(folder / "captions.csv")
    assert list(captions["title"]) == [f"{number}. {title}" for number, title in ITEMS.items()]
    picture = folder / captions["file"][0]
    assert picture.name.endswith("-internal.svg")
    assert {FORMULA, "乳酸"} <= set(ElementTree.parse(picture).getroot().itertext())
    data = pd.read_csv(picture.with_suffix(".csv")).set_index("label")
    expected = demo.sql(
        "select estimate, ci_low, ci_high from metrics where (scorer, validation, metric) = ('bei', 'cv', 'auroc')"
    )
    np.testing.assert_allclose(data.loc[[f"'{FORMULA}"], ["estimate", "low", "high"]], expected)
    assert not [file for file in (folder, *folder.iterdir()) if file.stat().st_mode & stat.S_IRWXO]


def test_an_outline_finds_the_page_that_has_its_answer(monkeypatch, demo_out):
    def asking(*options):
        return lambda _, choices: [
            Table(choices.one("Model", dict(zip(options, options, strict=True))), "", pd.DataFrame())
        ]

    pages = {"Survival": asking("all_stays"), "Models": asking("lightgbm", "xgboost"), "Methods": lambda *_: []}
    monkeypatch.setattr(outlines, "report_sections", lambda: pages)
    with opened(demo_out) as release:
        report = outlines.outlined_report(release, {"S1": outlines.Item(title="xgboost", choose={"Model": "xgboost"})})
    assert [table.title for table in report.sections["Tables and figures"]] == ["S1. xgboost"]


@pytest.mark.slow
def test_pictures_are_one_column_wide_and_replace_the_last_set(demo_out, tmp_path):
    folder = tmp_path / "figures"
    assert figures(demo_out, folder, "--internal", "--format", "png").status == 0
    image = Image.open(next(folder.glob("*.png")))
    assert (image.width / image.info["dpi"][0] * 25.4, *image.info["dpi"]) == pytest.approx((89, 600, 600), abs=0.2)
    (folder / "notes.txt").write_text("mine")
    assert figures(demo_out, folder, "--internal", "--format", "pdf").status == 0
    assert {file.suffix for file in folder.iterdir()} == {".pdf", ".csv", ".json", ".txt"}
    [page] = PdfReader(min(folder.glob("*.pdf"))).pages
    assert (float(page.mediabox.width), "SOFA" in page.extract_text()) == (pytest.approx(252), True)
    min(folder.glob("*.pdf")).write_bytes(b"retouched")
    assert "has been changed" in figures(demo_out, folder, "--internal").err


def lightness(colour):
    return np.dot(ImageColor.getrgb(colour), [0.299, 0.587, 0.114]) / 255


@pytest.mark.slow
@pytest.mark.parametrize("study", ["demo_out", "admission_out"])
def test_every_chart_is_legible_at_one_column_and_in_grey(study, request):
    with opened(request.getfixturevalue(study)) as release:
        report = whole_report(release)
    assert len(report.figures) > 15
    for figure in report.figures:
        picture = column_picture(figure)
        pixels = float(re.search(r'width="([\d.]+)"', picture.svg)[1])
        smallest = min(map(float, re.findall(r'font-size="([\d.]+)px"', picture.svg)))
        assert smallest * picture.width / pixels >= 6.5, figure.title
        assert "…" not in picture.svg, figure.title
        layers = [view for view in views(for_print(specification(figure.chart), 420)) if "mark" in view]
        channels = {name for layer in layers for name in layer.get("encoding", {})}
        for layer in layers:
            fills = layer.get("encoding", {}).get("color", {}).get("scale", {}).get("range", [])
            if not channels & {"shape", "strokeDash"}:
                assert all(abs(a - b) > 0.15 for a, b in combinations(map(lightness, fills), 2)), figure.title


@pytest.mark.slow
@pytest.mark.parametrize(("paper", "study"), [("index", "demo_out"), ("admission", "admission_out")])
def test_the_papers_outlines(paper, study, request, tmp_path):
    outline, out = PAPERS / f"{paper}.yml", request.getfixturevalue(study)
    options = ("--outline", outline, "--internal", "--out", out)
    assert sepsimart("figures", tmp_path, *options).status == 0
    assert sepsimart("report", tmp_path / "paper.docx", *options).status == 0
    numbers = list(yaml.safe_load(outline.read_text()))
    drawn = pd.read_csv(tmp_path / "captions.csv")["title"].str.partition(".")[0]
    assert list(drawn) == [number for number in numbers if number.startswith("Figure")]
    tables = word_tables((tmp_path / "paper.docx").read_bytes())
    assert len(tables) > len(numbers) - len(drawn)
    if paper == "admission":
        assert {"Procalcitonin", "Partial SIRS", "LightGBM"} <= set(tables["Performance"]["Score"])
