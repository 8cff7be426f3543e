"""What the pages say and draw, without a browser."""

import re

import pandas as pd
import pytest

from sepsimart.dashboard.sections.pages import pages
from sepsimart.python_assets.display.blocks import Choices, Figure
from sepsimart.python_assets.display.charts.axes import value_axis
from sepsimart.python_assets.display.charts.curves import decision, precision_recall
from sepsimart.python_assets.display.charts.panels import MAX_PANELS, effects, leading
from sepsimart.python_assets.display.charts.rows import bars
from sepsimart.python_assets.display.charts.style import specification
from sepsimart.python_assets.display.common import difference_chart
from sepsimart.python_assets.display.stays import LIST_LENGTH, SAMPLE_SIZE, Filters
from sepsimart.python_assets.display.wording import band, measure, number, percent
from tests.dashboard.releases import altered, charts, drawn, opened, page, stay_page, titled, words

AGAINST_SOFA = "scorer_a = 'bei' and scorer_b = 'marker:sofa'"


class Choosing(Choices):
    def __init__(self, answers):
        self.answers, self.asked = answers, []

    def one(self, question, options):
        self.asked.append(question)
        return self.answers.get(question) or super().one(question, options)

    def several(self, question, options, default):
        return self.answers.get(question, list(default))


def test_the_overview_gives_the_published_difference_from_sofa(demo, demo_out):
    row = demo.sql(f"from comparisons where {AGAINST_SOFA}").iloc[0]
    with opened(demo_out) as release:
        verdict = page(release, "Overview")[0]
    assert verdict.title == "No score is shown to beat SOFA in this cohort."
    [sentence] = [line.replace("−", "-") for line in verdict.lines if line.startswith("Biological Energy Index")]
    assert f"{row.auroc_difference:+.3f} ({row.ci_low:+.3f} to {row.ci_high:+.3f})" in sentence
    assert "in cross-validation, on the stays that both scored: 105, with 38 events." in verdict.small_print


def test_the_characteristics_begin_with_the_groups_sizes(demo_out):
    with opened(demo_out) as release:
        rows = titled(page(release, "Overview"), "Characteristics by outcome").rows
        n_stays, n_events, _ = release.cohort("outcome_known").astype(int)
    sizes = [int(re.search(r"\(N\s=\s(\d+)\)", header)[1]) for header in rows.columns[1:4]]
    assert sizes == [n_stays, n_stays - n_events, n_events]


def test_a_warning_of_too_few_stays_does_not_clear_the_boosters(admission_out, tmp_path):
    out = altered(admission_out, tmp_path, "update sample_sizes set is_sufficient = false where scorer = 'logistic'")
    with opened(out) as release:
        assert re.search("cannot be applied to [^.]*LightGBM", words(page(release, "Overview")))


@pytest.mark.parametrize(
    ("difference", "p_holm", "title", "said"),
    [
        (0.1, 0.01, "Biological Energy Index beats SOFA", "is better than SOFA"),
        (0.1, 0.2, "No score is shown to beat SOFA", "could still be chance"),
        (-0.1, 0.01, "No score is shown to beat SOFA", "is worse than SOFA"),
    ],
)
def test_the_verdict_follows_the_corrected_test(demo_out, tmp_path, difference, p_holm, title, said):
    change = f"auroc_difference = {difference}, ci_low = {difference - 0.05}, ci_high = {difference + 0.05}"
    out = altered(demo_out, tmp_path, f"update comparisons set {change}, p_holm = {p_holm} where {AGAINST_SOFA}")
    with opened(out) as release:
        verdict = page(release, "Overview")[0]
    assert verdict.title.startswith(title)
    assert sum(said in line for line in verdict.lines) == 1


def test_comparisons_that_cannot_be_made_are_no_verdict(demo_out, tmp_path):
    with opened(altered(demo_out, tmp_path, "update comparisons set p_holm = null")) as release:
        assert page(release, "Overview")[0].title == "There are too few stays to compare a score with SOFA."


@pytest.mark.parametrize("scorer", ["bei", "bei_shaped"])
def test_a_waterfall_runs_without_a_gap_to_the_stays_score(demo, demo_out, scorer):
    with opened(demo_out) as release:
        stay, blocks = stay_page(release, scorer)
    assert stay["risk_score"] == demo.sql("select max(risk_score) from scores where scorer = ?", [scorer]).iloc[0, 0]
    steps = drawn(titled(blocks, "Why it scores as it does").chart, "start")
    assert [step["start"] for step in steps[1:]] == [step["end"] for step in steps[:-1]]
    assert steps[-1]["end"] == pytest.approx(stay["bei"] if scorer == "bei" else stay["risk_score"])


def test_a_stays_page_names_its_tipping_marker_with_its_value_and_what_is_missing(demo, demo_out):
    with opened(demo_out) as release:
        stay, blocks = stay_page(release, "bei")
    markers = demo.sql(
        "from markers left join (select marker, value from marker_values where stay_id = ?) using (marker)",
        [stay["stay_id"]],
    ).set_index("marker")
    tipping, [missing] = markers.loc[stay["tipping_marker"]], markers.loc[markers["value"].isna(), "label"]
    assert f"Raising the risk most: {tipping.label} = {tipping.value:g} {tipping.unit}" in words(blocks)
    assert f"Not measured: {missing}." in words(blocks)


def test_an_unscored_stay_says_why(demo_out, tmp_path):
    unscored = "update index_scores set bei = null, energy_tier = null, unscored_reason = 'low_coverage'"
    out = altered(demo_out, tmp_path, unscored, "delete from scores where stay_id = 'synthetic-007'")
    with opened(out) as release:
        stay, blocks = stay_page(release, "bei", "Unscored first")
    assert stay["stay_id"] == "synthetic-007"
    assert "Under 60% of the panel" in words(blocks)


def test_the_list_is_filtered_in_the_warehouse(demo, demo_out):
    expected = demo.sql(
        "select stay_id from stays join index_scores using (stay_id) where outcome = 1 and energy_tier = 'very_low'"
        " and tipping_marker = 'sofa' order by bei"
    )["stay_id"]
    with opened(demo_out) as release:
        found = release.stays.listing("bei", Filters("SYNTH", "event", "very_low", "sofa"), "Highest risk first")
        assert release.stays.listing("bei", Filters("%' or 1=1 --"), "By stay").empty
    assert list(found["stay_id"]) == list(expected) != []


def test_the_forest_plot_holds_the_chosen_cox_model_alone(demo, demo_out):
    for model in ("all_stays", "complete_cases"):
        expected = demo.sql(
            "select coalesce(hazard_ratio_per_sd, hazard_ratio) as ratio from cox_terms"
            " where model = ? and ratio is not null order by ratio desc",
            [model],
        )
        with opened(demo_out) as release:
            chart = titled(page(release, "Survival", Choosing({"Model": model})), "Hazard ratios").chart
        assert [row["estimate"] for row in drawn(chart, "estimate")] == list(expected["ratio"]) != []


@pytest.mark.parametrize(("p_value", "said"), [(0.01, "are not proportional"), (0.5, "not shown to be out of")])
def test_the_cox_caption_reads_the_test_of_proportional_hazards(demo_out, tmp_path, p_value, said):
    change = f"update cox_models set proportional_hazards_p = {p_value}, is_sampled = true"
    with opened(altered(demo_out, tmp_path, change)) as release:
        caption = titled(page(release, "Survival"), "Hazard ratios").caption
    assert said in caption
    assert "a seeded sample" in caption


def test_a_chosen_baseline_brings_its_note_and_no_idle_question(demo_out, tmp_path):
    sampled = "update baseline_models set note = 'evaluated on a sample'"
    choices = Choosing({"Scores to draw": ["bei", "baseline:xgboost"]})
    with opened(altered(demo_out, tmp_path, sampled, "delete from subgroup_calibration_bins")) as release:
        assert titled(page(release, "Validation", choices), "Notes").lines == [
            "Baseline XGBoost: evaluated on a sample."
        ]
    assert choices.asked == ["Evaluated", "Compare with"]


def test_the_index_page_lists_each_baselines_inputs_and_marks_the_class_of_a_few_stays(demo_out, tmp_path):
    with opened(altered(demo_out, tmp_path, "update tipping_taxonomy set is_stable = marker = 'sofa'")) as release:
        blocks = page(release, "Index")
    inputs = titled(blocks, "What each baseline was given").rows.set_index("Baseline")["Inputs"]
    assert inputs["Baseline XGBoost"] == "The panel"
    assert "Glasgow Coma Scale" in inputs["Ablation set: clinical"]
    rows = drawn(titled(blocks, "Outcome by tipping marker").chart, "text")
    assert [row["label"] for row in rows if not row["label"].endswith("†")] == ["SOFA"]


def test_variants_on_a_sample_are_set_against_the_index_on_that_sample(demo, demo_out, tmp_path):
    out = altered(
        demo_out,
        tmp_path,
        "insert into scorers by name select 'bei_sample' as scorer, 'Index on the sample' as label, 'twin' as kind",
        "update comparisons set scorer_a = 'bei_sample' where family = 'sensitivity'",
        "insert into comparisons select * replace ('bei' as scorer_a, 'bei_sample' as scorer_b) from comparisons"
        " where scorer_b = 'bei_imputed'",
        "update robustness_taxonomy set variant = 'sample' where variant = 'percentile'",
    )
    expected = demo.sql("select -auroc_difference as gain from comparisons where family = 'sensitivity'")["gain"]
    with opened(out) as release:
        blocks = page(release, "Index")
    first, *others = drawn(titled(blocks, "How much the AUROC depends on each choice").chart, "estimate")
    assert first["label"] == "Index on the sample"
    assert sorted(row["estimate"] for row in others) == sorted(expected)
    assert "Index on the sample" in titled(blocks, "The taxonomy under missing values").rows


def test_no_score_need_be_chosen(demo_out):
    with opened(demo_out) as release:
        blocks = page(release, "Validation", Choosing({"Scores to draw": []}))
    assert titled(blocks, "ROC curves").chart is None
    assert "Biological Energy Index" in set(titled(blocks, "Performance").rows["Score"])


def test_a_part_that_did_not_run_says_how_to_turn_it_on(demo_out):
    with opened(demo_out) as release:
        assert "add “models” to “analyses”" in words(page(release, "Models"))
        assert "sepsimart freeze" in words(page(release, "Data and drift"))


def test_the_history_follows_the_auroc_from_release_to_release(demo_out, tmp_path):
    out = altered(
        demo_out,
        tmp_path,
        "insert into release_history select * replace ('0' as release_id, timestamp '2020-01-01' as published_at)"
        " from release_history",
        "insert into metric_history select * replace ('0' as release_id, 0.6 as estimate) from metric_history",
    )
    with opened(out) as release:
        chart = titled(page(release, "Data and drift"), "AUROC by release").chart
        now = release.table("metrics", scorer="bei", metric="auroc", validation="cv")["estimate"].item()
    assert [row["value"] for row in drawn(chart, "order") if row["series"] == "Biological Energy Index"] == [0.6, now]


def test_a_release_from_before_a_table_existed_still_opens(demo_out, tmp_path):
    out = altered(demo_out, tmp_path, "drop table drift", "drop table frozen_model", "alter table metrics drop note")
    with opened(out) as release:
        assert "beat SOFA" in words(page(release, "Overview"))


def test_a_decision_curve_has_its_alert_for_every_stay_and_needs_two_points():
    points = pd.DataFrame({"series": "a", "threshold": [0.05, 0.1, 0.15, 0.9], "net_benefit": [0.3, 0.25, 0.2, 0]})
    points["net_benefit_treat_all"] = (0.3 - points["threshold"]) / (1 - points["threshold"])
    lines = pd.DataFrame(drawn(decision(points, {"a": "blue"}), "order")).set_index(["series", "threshold"])
    assert lines.loc[("Alert for every stay", 0.3), "net_benefit"] == pytest.approx(0)
    assert decision(points[:1], {"a": "blue"}) is None


def test_the_precision_curve_is_steps_from_no_recall():
    points = pd.DataFrame({"series": "a", "sensitivity": [0, 0.5, 1], "ppv": [None, 0.8, 0.4]})
    chart = precision_recall(points, {"a": "blue"}, 0.4, is_stepped=True)
    assert [(row["sensitivity"], row["ppv"]) for row in drawn(chart, "order")] == [(0, 0.8), (0.5, 0.8), (1, 0.4)]
    assert chart.layer[-1].mark.interpolate == "step-before"


def test_a_large_cohorts_narrow_difference_gets_another_decimal():
    row = {"label": "a", "auroc_difference": 0.0003, "ci_low": 0.0002, "ci_high": 0.0004, "p_holm": 0.01}
    [shown] = drawn(difference_chart(pd.DataFrame([row]), ""), "text")
    assert shown["text"] == "+0.0003 (+0.0002 to +0.0004), p = 0.01"


def test_a_single_point_gets_no_panel():
    chart = effects(pd.DataFrame({"panel": ["a", "a", "b"], "x": [1, 2, 1], "y": 0.1}))
    assert [panel.title.text for panel in chart.concat] == ["a"]


def test_a_wide_panel_draws_its_first_markers_and_says_so():
    points = pd.DataFrame({"panel": [f"m{n}" for n in range(200, 0, -1)] * 2, "x": 1, "y": 0.1})
    first, sentence = leading(points)
    assert list(first["panel"]) == [f"m{n}" for n in range(200, 200 - MAX_PANELS, -1)] * 2
    assert f"{MAX_PANELS} most important of 200" in sentence
    assert leading(first)[1] == ""


@pytest.mark.parametrize(
    ("values", "kind", "ticks"),
    [
        ([0.05, 0.3, 1, 4, 100], "log", [0.1, 1, 10, 100]),
        ([0, 2, 20, 60, 400], "symlog", [0, 3, 10, 30, 100, 300]),
        ([35, 36.5, 37, 38, 41], None, None),
        ([-20, 0, 1, 5, 90], None, None),
        ([0, 0, 0, 1], None, None),
    ],
)
def test_only_skewed_values_get_a_log_axis(values, kind, ticks):
    channel = value_axis(pd.Series(values))
    assert (channel["scale"].to_dict().get("type"), channel["axis"].to_dict().get("values")) == (kind, ticks)


def test_numbers_are_written_for_people():
    assert [measure(value) for value in (23880.4, 0.00004, -1.23456, None)] == ["23,880", "0.00004", "−1.235", "–"]
    assert [percent(value) for value in (0, 0.004, 0.362, 0.998)] == ["0%", "0.4%", "36%", "99.8%"]
    assert [number(value, "+.2f") for value in (-0.004, 0.004, -0.01, 10)] == ["0.00", "0.00", "−0.01", "+10.00"]


def test_a_large_cohort_sends_no_more_to_the_browser(admission_out, tmp_path):
    copies = (
        f"insert into {table} select {table}.* replace (stay_id || '-' || range as stay_id) from {table}, range(25)"
        + (" where scorer = 'lightgbm'" if table in ("scores", "explanations") else "")
        for table in ("stays", "index_scores", "scores", "explanations")
    )
    with opened(altered(admission_out, tmp_path, *copies)) as release:
        listing = release.stays.listing("lightgbm", Filters(), "By stay")
        blocks = page(release, "Models") + stay_page(release, "lightgbm")[1]
        n_predictors = len(release.table("model_importance", scorer="lightgbm"))
    assert (len(listing), listing["n_matching"].iloc[0]) == (LIST_LENGTH, 26 * 1572)
    sizes = [len(rows) for chart in charts(blocks) for rows in specification(chart)["datasets"].values()]
    assert max(sizes) == SAMPLE_SIZE * n_predictors


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo", "admission", "frozen", "no_outcome", "models_only"])
def test_every_page_of_every_kind_of_release(name, request):
    with opened(request.getfixturevalue(f"{name}_out")) as release:
        blocks = [block for title in pages() for block in page(release, title)]
        blocks += [block for scorer in release.stays.scorers() for block in stay_page(release, scorer)[1]]
    assert re.findall(r"\b(?:nan|None\b(?! of it)|NaT)\b.{0,20}", words(blocks).replace("<dd>None", "")) == []
    undrawn = [block.title for block in blocks if isinstance(block, Figure) and block.chart is None]
    assert undrawn == (["Contribution by value (dependence)"] if name == "no_outcome" else [])  # a handful of stays
    said = {
        "demo": ["Markers at baseline and on day 5", "The index beside classifiers"],
        "admission": ["SHAP beeswarm", "Each model against its sensitivity analyses"],
        "frozen": ["Drifted from the cohort", "Whether the probabilities hold here", "by quarter of time zero"],
        "no_outcome": ["no outcome is known", "too few stays to assess drift", "Why it scores as it does"],
        "models_only": ["add “index” to “analyses”", "No variable named “sofa” has an AUROC"],
    }
    assert [text for text in said[name] if text not in words(blocks)] == []
    if name in ("demo", "admission", "frozen"):
        for chart in {block.title: block.chart for block in blocks if isinstance(block, Figure)}.values():
            chart.to_dict(validate=True)


def test_a_band_whose_ends_were_rounded_together_is_not_called_empty():
    assert [band(22, 22), band(22, 24), band(None, 22)] == ["about 22", "over 22, up to 24", "up to 22"]


def test_a_tiny_change_gets_a_tiny_bar():
    chart = bars(pd.DataFrame({"label": ["a"], "text": "", "value": -0.002}), "Change", reach=0.05)
    assert specification(chart)["layer"][1]["encoding"]["x"]["scale"]["domain"] == [-0.05, 0.05]
