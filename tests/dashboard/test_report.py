"""The report, as a file."""

import html
import re

import pytest

from sepsimart.dashboard.report import methods, tripod
from tests.dashboard.releases import (
    FORMULA,
    MARKDOWN,
    SCRIPT,
    altered,
    as_reported,
    drawn,
    opened,
    page,
    shareable_form,
    titled,
    words,
)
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
    texts = {html.unescape(text) for text in re.findall(r"<text[^>]*>([^<]*)</text>", report)}
    assert {SCRIPT, MARKDOWN, f"sex: {FORMULA}"} <= texts


def test_it_names_no_stay_and_withholds_small_counts(report, demo):
    assert not re.search(re.escape(html.escape(SCRIPT)) + r"\d{3}", report)
    assert demo.sql("from outcome_by_tier where n_events between 1 and 9").shape[0] > 0
    rates = re.findall(r"%, ([\d,]+) of ([\d,]+)", report)
    assert rates
    assert all(int(count) % 5 == 0 and int(count) >= 10 for counts in rates for count in counts)
    assert ">under 10 of 20</text>" in section(report, "index")


def test_it_leaves_out_what_did_not_run(report):
    assert re.findall(r"<h2>(.*)</h2>", report) == [
        *("Overview", "Index", "Validation", "Survival", "Data and drift", "Equations", "Methods", "TRIPOD+AI")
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


@pytest.fixture(scope="module")
def shareable(demo_out):
    return shareable_form(demo_out)


def test_a_curve_with_only_its_ends_is_not_drawn_as_chance(shareable):
    points = shareable["curve_points"]
    ends = points[(points["scorer"] != "bei") | points["sensitivity"].isin([0, 1])]
    for rows, is_drawn in ((points, True), (ends, False)):
        chart = titled(page(as_reported(shareable, curve_points=rows), "Validation"), "ROC curves").chart
        assert ("Biological Energy Index" in {row["series"] for row in drawn(chart, "order")}) == is_drawn


def test_a_table_of_dashes_gives_way_to_the_reason(shareable):
    aurocs = shareable["metrics"].query("metric == 'auroc'")
    table = titled(page(as_reported(shareable, metrics=aurocs), "Validation"), "At the alert threshold")
    assert table.why_empty in words([table])


def test_a_small_study_has_proper_curves(shareable):
    release = as_reported(shareable)
    for title, fewest in {"ROC curves": 12, "Precision and recall": 10, "Decision curves": 8, "Calibration": 3}.items():
        rows = drawn(titled(page(release, "Validation"), title).chart, "order")
        assert sum(row["series"] == "Biological Energy Index" for row in rows) >= fewest, title
    assert len(drawn(titled(page(release, "Survival"), "The whole cohort").chart, "order")) >= 7


def test_it_says_which_tiers_have_no_curve(shareable):
    caption = titled(page(as_reported(shareable), "Survival"), "By energy tier").caption
    assert "with or without the event for a curve: At risk and Sufficient energy." in caption


def test_the_notes_of_variants_and_baselines_are_shown(demo_out, tmp_path):
    out = altered(
        demo_out,
        tmp_path,
        "update robustness_variants set note = 'evaluated on a sample'",
        "update robustness_variants set scorer = null, note = 'not run: too many' where variant = 'leave_one_out'",
        "update baseline_models set note = 'evaluated on a sample' || if(name = 'xgboost', '; a fold is left out', '')",
    )
    release = as_reported(shareable_form(out))
    for text in (words(page(release, "Index")), words(methods.blocks(release, None))):
        assert "Every cross-validated variant: evaluated on a sample." in text
        assert "leaving one patient out: not run: too many." in text
        assert "Every baseline: evaluated on a sample." in text
        assert "Baseline XGBoost: a fold is left out." in text


def test_the_methods_claim_no_more_than_was_done(admission_out, demo_out, tmp_path):
    out = altered(
        admission_out,
        tmp_path,
        "update release set outcome_name = 'the outcome'",
        "update lasso_path set predictors_kept = 0",
        "update sample_accounting set n_stays = if(analysis_set = 'training', null, 500000)",
    )
    with opened(out) as release:
        text = words(methods.blocks(release, None))
    for said in ("LASSO kept no predictor", "at most about 100,000", "on the holdout alone", "outside 36 to 38"):
        assert said in text
    assert "was the outcome" not in text
    with opened(altered(demo_out, tmp_path, "update survival_tests set method = 'robust_score'")) as release:
        assert "log-rank" not in words(methods.blocks(release, None))


def test_survival_that_followed_nobody_says_why_and_is_no_method(shareable):
    release = as_reported(shareable, survival_accounting=shareable["survival_accounting"].assign(n_stays=0))
    assert [block.title for block in page(release, "Survival")] == ["Survival is not estimated."]
    assert "Kaplan and Meier" not in words(methods.blocks(release, None))
    assert "Kaplan and Meier" in words(methods.blocks(as_reported(shareable), None))


def test_the_checklist_claims_only_what_the_release_has(demo_out, tmp_path):
    def answers(out):
        with opened(out) as release:
            rows = titled(tripod.blocks(release, None), "What this report answers").rows
        return rows.set_index("Item")["Answered"]

    whole = answers(demo_out)
    assert (len(whole), whole.index.str.extract(r"(\d+)")[0].nunique()) == (52, 27)
    assert list(whole[["23a", "14", "17", "16"]]) == ["In part", "In part", "No", "No"]
    without_metrics = answers(altered(demo_out, tmp_path, "delete from metrics", "delete from subgroup_metrics"))
    assert list(without_metrics[["23a", "14"]]) == ["No", "No"]


def test_an_empty_folder_gets_a_message(tmp_path):
    finished = sepsimart("report", tmp_path / "report.html", "--out", tmp_path)
    assert (finished.status, "no warehouse yet" in finished.err, list(tmp_path.iterdir())) == (2, True, [])


def test_it_overwrites_no_other_kind_of_file(demo_out, tmp_path):
    (study := tmp_path / "study.yml").write_text("name: mine")
    assert sepsimart("report", study, "--out", demo_out).status == 2
    assert study.read_text() == "name: mine"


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
