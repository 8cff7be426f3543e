"""The report, as a file."""

import html
import re

import pytest

from sepsimart.dashboard.report import methods, tripod
from sepsimart.orchestration.tables import published_tables
from tests.dashboard.releases import FORMULA, MARKDOWN, SCRIPT, altered, opened, titled, words
from tests.support.commands import sepsimart


def report_of(out, folder):
    finished = sepsimart("report", folder / "report.html", "--out", out)
    assert (finished.status, finished.err) == (0, "")
    return (folder / "report.html").read_text(encoding="utf-8")


def section(report, name):
    return re.search(f'<section id="{name}">.*?</section>', report, re.DOTALL)[0]


@pytest.fixture(scope="module")
def report(hostile_out, tmp_path_factory):
    return report_of(hostile_out, tmp_path_factory.mktemp("report") / "new folder")


def test_it_stands_alone_and_runs_nothing(report):
    assert "default-src 'none'" in report
    assert report.count("<svg") >= 15
    assert set(re.findall(r"<(\w+)", report)) & {"script", "img", "image", "link", "iframe", "object"} == set()
    assert all(target.startswith("#") for target in re.findall(r'(?:href|src)="([^"]*)"', report))


def test_users_text_stays_text(report):
    assert f"<h1>{html.escape(SCRIPT)}</h1>" in report
    drawn = {html.unescape(text) for text in re.findall(r"<text[^>]*>([^<]*)</text>", report)}
    assert {SCRIPT, MARKDOWN, f"sex: {FORMULA}"} <= drawn


def test_it_names_no_stay_and_withholds_small_counts(report, demo):
    assert not re.search(re.escape(html.escape(SCRIPT)) + r"\d{3}", report)
    assert demo.sql("from outcome_by_tier where n_events between 1 and 9").shape[0] > 0
    rates = re.findall(r"%, ([\d,]+) of ([\d,]+)", report)
    assert rates
    assert all(events == "0" or min(int(events), int(stays) - int(events)) >= 10 for events, stays in rates)
    assert ">withheld</text>" in section(report, "index")


def test_it_leaves_out_what_did_not_run(report):
    assert re.findall(r"<h2>(.*)</h2>", report) == [
        *("Overview", "Index", "Validation", "Survival", "Data and drift", "Methods", "TRIPOD+AI")
    ]
    assert "LASSO" not in report


def test_the_methods_follow_the_settings(demo_out, tmp_path):
    patch = '{"validation": {"folds": 7, "repetitions": 3}, "index": {"scaling": "percentile"}}'
    out = altered(demo_out, tmp_path, f"update release set settings = json_merge_patch(settings, '{patch}')")
    with opened(out) as release:
        text = words(methods.blocks(release, None))
    assert "7 stratified folds, repeated 3 times" in text
    assert "5th and 95th percentiles" in text
    assert "holdout" not in text


def test_the_checklist_claims_only_what_the_release_has(demo_out, tmp_path):
    def answers(out):
        with opened(out) as release:
            rows = titled(tripod.blocks(release, None), "What this report answers").rows
        return rows.set_index("Item")["Answered"]

    whole = answers(demo_out)
    assert (len(whole), whole.index.str.extract(r"(\d+)")[0].nunique()) == (52, 27)
    assert list(whole[["23a", "14", "17", "16"]]) == ["Yes", "In part", "No", "No"]
    unjudged = answers(altered(demo_out, tmp_path, "delete from metrics", "delete from subgroup_metrics"))
    assert list(unjudged[["23a", "14"]]) == ["No", "No"]


def test_an_empty_folder_gets_a_message(tmp_path):
    finished = sepsimart("report", tmp_path / "report.html", "--out", tmp_path)
    assert (finished.status, "no warehouse yet" in finished.err, list(tmp_path.iterdir())) == (2, True, [])


def test_it_overwrites_no_other_kind_of_file(demo_out, tmp_path):
    (study := tmp_path / "study.yml").write_text("name: mine")
    assert sepsimart("report", study, "--out", demo_out).status == 2
    assert study.read_text() == "name: mine"


@pytest.mark.slow
def test_no_table_of_stays_reaches_it(report, hostile_out, tmp_path):
    drops = [f"drop table if exists {table.name}" for table in published_tables() if "stay_id" in table.column_names]
    assert report_of(altered(hostile_out, tmp_path, *drops), tmp_path) == report


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("frozen", "Nothing was fitted or recalibrated", "Cross-validation had"),
        ("no_outcome", "No outcome was known", "AUROCs were compared"),
        ("models_only", "30% of the patients formed a holdout", "Biological Energy Index"),
    ],
)
def test_other_kinds_of_release(name, said, unsaid, request, tmp_path):
    report = report_of(request.getfixturevalue(f"{name}_out"), tmp_path)
    assert said in section(report, "methods")
    assert unsaid not in report
    assert not re.search(r"\b(nan|NaN|undefined|null)\b", report)


@pytest.mark.slow
def test_a_place_that_cannot_be_written_gets_a_message(no_outcome_out, tmp_path):
    (tmp_path / "report.html").mkdir()
    finished = sepsimart("report", tmp_path / "report.html", "--out", no_outcome_out)
    assert (finished.status, "cannot write the report" in finished.err) == (2, True)
    assert [entry.name for entry in tmp_path.iterdir()] == ["report.html"]
