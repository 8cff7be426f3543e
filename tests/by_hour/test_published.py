"""The hourly tables of the synthetic demo, their shareable form, and their pages."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from sepsimart import Warehouse
from sepsimart.dashboard.report import methods
from sepsimart.dashboard.sections import course
from sepsimart.orchestration.cli.terminal.summary import print_summary
from sepsimart.python_assets.analyses.course.sharing import hours_far_apart
from sepsimart.python_assets.display.blocks import Choices, Figure
from sepsimart.python_assets.sharing.contents import published_table
from sepsimart.python_assets.sharing.differences import PatientDigests, may_follow
from sepsimart.python_assets.suppression.counts import rounded
from sepsimart.python_assets.warehouse.connection import open_warehouse
from tests.dashboard.releases import altered, as_reported, charts, drawn, opened, page, shareable_form, titled, words

pytestmark = pytest.mark.xdist_group("course")


@pytest.fixture(scope="module")
def warehouse(course_out):
    return Warehouse(course_out)


@pytest.fixture(scope="module")
def shared(course_out):
    return shareable_form(course_out)


def test_the_index_at_the_windows_end_is_the_published_one(warehouse):
    end = warehouse.sql("from trajectories where scorer = 'bei' and hour = 48").set_index("stay_id").sort_index()
    published = warehouse.sql(
        """
        from scores join index_scores using (stay_id) semi join (from course_stays where last_hour = 48) using (stay_id)
        where scorer = 'bei' order by stay_id
        """
    )
    columns = ["risk_score", "probability", "in_sample", "tipping_marker"]
    pd.testing.assert_frame_equal(end[columns], published.set_index("stay_id")[columns], rtol=0, atol=1e-11)
    assert 0 < end["in_sample"].sum() < len(end)
    assert warehouse.sql("from trajectories where scorer = 'bei' and hour < 48")["probability"].isna().all()


def test_the_last_hours_metrics_are_those_of_the_whole_window(warehouse):
    """So the index is evaluated out of fold, although its trajectory is in sample."""
    both = warehouse.sql(
        """
        select scorer, hourly.estimate - whole.estimate as gap, hourly.n_stays - whole.n_stays as n_more
        from metrics_by_hour as hourly join metrics as whole using (scorer, validation, metric) where hour = 48
        """
    )
    assert set(both["scorer"]) == {"course", "bei", "comparator:admission_sofa", "comparator:n_readings"}
    np.testing.assert_allclose(both[["gap", "n_more"]].astype(float), 0, atol=1e-9)


def test_an_early_hour_is_evaluated_on_the_stays_still_at_risk(warehouse, course_out):
    stays = pd.read_csv(course_out.parent / "input" / "synthetic_stays.csv", parse_dates=["admitted", "last_seen"])
    stays = stays.merge(
        warehouse.sql("from trajectories join stays using (stay_id) where scorer = 'course' and hour = 20")
    )
    stays = stays[stays["outcome_status"] != "pending"]
    died = (stays["status"] == "died") & (stays["follow_up_days"] <= 14)
    assert (stays["last_seen"] - stays["admitted"]).min() >= pd.Timedelta(hours=20)
    assert (died & (stays["outcome_status"] == "ended_in_window")).any()
    found = warehouse.sql("from metrics_by_hour where hour = 20 and metric = 'auroc'").set_index("scorer")
    assert found.loc["course", ["n_stays", "n_events"]].tolist() == [len(stays), died.sum()]
    for scorer, column in {"course": "risk_score", "comparator:admission_sofa": "admission_sofa"}.items():
        assert found.loc[scorer, "estimate"] == pytest.approx(roc_auc_score(died, stays[column]))
    means = warehouse.sql("from mean_courses where scorer = 'course' and hour = 20 order by outcome")["mean"]
    np.testing.assert_allclose(means, stays.groupby(died)["probability"].mean())


def test_the_screen_after_a_run_gives_a_few_hours(warehouse, course_out, capsys):
    print_summary(course_out)
    sql = "from metrics_by_hour where scorer = 'course' and metric = 'auroc' and hour = 12"
    assert f"at risk: {warehouse.sql(sql)['estimate'][0]:.3f} at hour 12," in " ".join(capsys.readouterr().out.split())


def test_the_warnings_are_those_that_sql_counts(warehouse):
    leads = warehouse.sql(
        """
        select end_hours - min(hour) as lead from trajectories join course_stays using (stay_id)
        where scorer = 'course' and outcome = 1 and probability > 0.3 group by stay_id, end_hours
        """
    )["lead"]
    [row] = warehouse.sql("from alerts_by_threshold where threshold = 0.3").itertuples()
    assert (row.n_warned, row.share_warned) == (len(leads), pytest.approx(len(leads) / row.n_events))
    assert row.lead_hours == pytest.approx(leads.quantile(0.5, "lower"))


def test_the_current_risk_is_of_the_open_stays_and_its_changes_add_up(warehouse, course_out):
    current = warehouse.sql("from current_risk").set_index("stay_id")
    stays = pd.read_csv(course_out.parent / "input" / "synthetic_stays.csv")
    assert set(current.index) == set(stays.loc[stays["status"] == "in hospital", "stay_id"])
    assert current["change"].isna().equals(current["hour"] <= 6)
    current = current.dropna(subset="change")
    changes = warehouse.sql("from current_risk_changes").pivot(index="stay_id", columns="term", values="change")
    moved = logit(current["probability"]) - logit(current["probability"] - current["change"])
    np.testing.assert_allclose(changes.sum(axis=1)[current.index], moved, atol=1e-9)
    rises = warehouse.sql(
        """
        select stay_id, arg_max(term, terms.change) as term
        from current_risk join current_risk_changes as terms using (stay_id) join course_readings using (stay_id)
        where term = variable and hours >= earlier_hour and hours < hour and terms.change > 0 group by stay_id
        """
    )
    assert current["main_rise"].dropna().to_dict() == rises.set_index("stay_id")["term"].to_dict()


def at_risk(*n_left, repeats=1):
    """40 stays with each outcome, of whose events this many have left by each hour."""
    return pd.DataFrame(
        {"hour": hour, "outcome": int(stay < 40), "stay": stay, "patient": stay // repeats}
        for hour, n in enumerate(n_left, start=1)
        for stay in range(n, 80)
    )


def test_hours_that_differ_by_a_few_patients_are_not_both_shared():
    assert hours_far_apart(at_risk(0, 0, 0)) == [3, 2, 1]
    assert hours_far_apart(at_risk(0, 1, 11, 20, 21, 35)) == [5, 3, 2]
    assert hours_far_apart(at_risk(0, 10, 20, repeats=2)) == [3, 1]


def test_the_shared_tables_have_few_hours_and_rounded_counts(shared, warehouse):
    hours = sorted(set(shared["metrics_by_hour"]["hour"]))
    assert len(hours) > 1
    assert set(shared["mean_courses"]["hour"]) == set(hours)
    exact = warehouse.sql("from metrics_by_hour where scorer = 'course' and metric = 'auroc'").set_index("hour")
    assert (exact.loc[hours, "n_events"].diff().dropna() <= -10).all()
    alerts = shared["alerts_by_threshold"]
    assert 3 <= len(alerts) < len(warehouse.sql("from alerts_by_threshold"))
    np.testing.assert_allclose(alerts["share_warned"], alerts["n_warned"] / alerts["n_events"])
    np.testing.assert_allclose(alerts["alerts_per_100_days"], 100 * alerts["n_alerts"] / alerts["patient_days"])
    for name in ("metrics_by_hour", "mean_courses", "alerts_by_threshold"):
        counts = shared[name].filter(regex="^n_").astype(float)
        np.testing.assert_array_equal(counts, rounded(counts))
        assert not (counts < 10).any(axis=None)
    assert shared["course_curves"]["level"].isna().all()


def test_one_more_death_inside_the_window_does_not_renew_the_shared_form(course_out, tmp_path):
    """However many admissions come with it."""
    pending = "select stay_id from stays where outcome_status = 'pending'"
    early = "select min(stay_id) from course_stays where outcome = 1 and last_hour < 48"

    def digests(out):
        with open_warehouse(out / "warehouse.duckdb") as connection:
            return PatientDigests.of(partial(published_table, connection))

    for name, gone in {"admissions": pending, "death": f"{pending} union {early}"}.items():
        before = altered(course_out, tmp_path / name, f"delete from stays where stay_id in ({gone})")
        assert may_follow(digests(before), digests(course_out)) == (name == "admissions")


def test_the_page_and_the_report_draw_every_figure(course_out, shared):
    with opened(course_out) as release:
        for blocks in (page(release, "Course"), page(as_reported(shared), "Course")):
            assert len(charts(blocks)) == sum(isinstance(block, Figure) for block in blocks) == 5
            assert "Hours of warning" in words(blocks)
    assert "The course score predicted death in hospital." in words(methods.blocks(as_reported(shared), Choices()))


def test_a_stays_chart_has_its_risk_and_readings_up_to_its_last_hour(course_out, warehouse):
    [stay] = warehouse.sql("from current_risk where hour between 12 and 47 order by hour limit 1").itertuples()
    with opened(course_out) as release:
        chart = titled(course.blocks(release, stay.stay_id), "Its risk, hour by hour").chart
    assert drawn(chart, "value")[-1] == {"hour": stay.hour, "value": stay.probability}
    assert sum(len(row.layer[1].data) for row in chart.vconcat[2:]) == stay.n_readings


def test_a_stay_without_a_reading_still_has_its_risk_drawn(course_out, tmp_path):
    emptied = ("delete from course_readings where hours is not null", "delete from trajectories where scorer = 'bei'")
    with opened(altered(course_out, tmp_path, *emptied)) as release:
        [figure] = course.blocks(release, "synthetic-0800")
    [risk] = figure.chart.to_dict()["vconcat"]
    assert risk["layer"][-1]["encoding"]["x"]["scale"]["domain"] == [0, 6]
