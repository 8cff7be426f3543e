"""The manual's generated pages are current, its links lead somewhere, and its examples work."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sepsimart
from docs.generate import pages
from sepsimart.python_assets.study_file import load_study
from tests.support.pages import blocks, write_files

ROOT = Path(__file__).parents[1]


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


def test_generated_pages_are_current():
    assert [page.name for page, text in pages().items() if page.read_text() != text] == [], "run docs/generate.py"


def test_every_page_is_in_the_menu():
    """The pages of tables are reached from tables.md instead, so that a new analysis needs no entry."""
    listed = {ROOT / "docs" / name for name in re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text())}
    assert listed | set(pages()) == set(ROOT.glob("docs/**/*.md"))


def test_the_example_of_evaluate(capsys):
    exec(first_block("docs/python-api.md", "python"), {})
    assert "calibration_slope" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md", "examples/README.md"])
def test_links_outside_the_site(name):
    page = ROOT / name
    targets = re.findall(r"]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_study_loads(tmp_path):
    (tmp_path / "study.yml").write_text(first_block("docs/study-file.md", "yaml"))
    assert [marker.name for marker in load_study(tmp_path / "study.yml").panel] == [
        "ferritin",
        "lactate",
        "sofa",
        "urea",
    ]


def test_the_notebook_example(demo_out, demo, monkeypatch):
    run, notebook = sepsimart.run, {}
    monkeypatch.setattr(sepsimart, "run", lambda study, out: run(demo_out.parent / "input" / study, demo_out))
    exec(first_block("docs/energy-index.md", "python"), notebook)
    published = demo.sql("select stay_id, bei from index_scores").set_index("stay_id")["bei"]
    assert notebook["scored"]["bei"].to_dict() == pytest.approx(published.to_dict(), abs=1e-9)


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = ""
    for commands in blocks("tutorial.md", "sh"):
        done = subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        printed += done.stdout
        if commands.startswith("sepsimart init"):
            (tmp_path / "study.yml").unlink()
            write_files("tutorial.md", tmp_path)
    quoted = (
        "240 stays",
        "66 of them events",
        "6 censored",
        "umol/L",
        "outside the plausible range",
        "Better than chance",
    )
    assert [words for words in quoted if words not in printed] == []
    assert "TRIPOD+AI" in (tmp_path / "report.html").read_text()
