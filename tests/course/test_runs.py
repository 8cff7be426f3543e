"""The course score in whole runs of the synthetic demo."""

import numpy as np
import pandas as pd
import pytest
import yaml

from sepsimart import InputError, Warehouse
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.orchestration.releases.freezing import freeze
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from sepsimart.python_assets.study_file import load_study
from tests.support.studies import plain_stays, reopened, staged, write_study


def changed_demo(folder, **keys):
    file = write_demo("course", folder)
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | keys))
    return file


def assert_terms_add_up(warehouse):
    stays = warehouse.sql("select stay_id from course_stays order by stay_id")["stay_id"][::7].tolist()
    totals = warehouse.explain_by_hour(*stays).groupby(["stay_id", "hour"])["contribution"].sum()
    rows = warehouse.sql("from trajectories where scorer = 'course' and stay_id in (select unnest(?))", [stays])
    assert len(rows) > 500
    np.testing.assert_allclose(totals[zip(rows["stay_id"], rows["hour"], strict=True)], rows["risk_score"], atol=1e-9)


def test_the_terms_add_up_to_the_trajectory_at_every_hour(course_out):
    assert_terms_add_up(Warehouse(course_out))
    assert Warehouse(course_out).explain_by_hour("no such stay").empty


def test_a_trajectory_is_out_of_fold_and_ends_with_the_stay(course_out):
    stays = Warehouse(course_out).sql(
        """
        select max(hour) as last, count(*) as n_hours, bool_or(t.in_sample) as in_sample, end_hours, outcome_status,
            arg_max(t.risk_score, hour) as risk, p.risk_score as predicted, s.risk_score as scored, side
        from trajectories as t join course_stays using (stay_id) join stays using (stay_id)
        join scores as s using (scorer, stay_id) left join predictions as p using (scorer, stay_id)
        left join splits using (stay_id)
        where scorer = 'course' group by stay_id, end_hours, outcome_status, predicted, scored, side
        """
    )
    assert not stays["in_sample"].any()
    assert (stays["last"] == stays["n_hours"]).all()
    assert (stays["last"] == np.floor(stays["end_hours"]).clip(upper=48)).all()
    assert set(stays.loc[stays["outcome_status"] == "ended_in_window", "side"]) == {"training"}
    judged, unseen = stays.dropna(subset="predicted"), stays[stays["side"].isna()]
    assert min(len(judged), len(unseen)) > 50
    np.testing.assert_allclose(judged["risk"], judged["predicted"], atol=1e-9)
    np.testing.assert_allclose(unseen["risk"], unseen["scored"], atol=1e-9)


def test_the_result_gate_compares_sql_with_python(course_out, tmp_path):
    with reopened(course_out.parent / "input" / "study.yml", course_out, tmp_path) as build:
        build.connection.execute("update scores set risk_score = risk_score + 1e-7 where scorer = 'course'")
        assert "course" in RESULT_GATE.run(build).problems["sql_index_equals_numpy"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outcome": {"column": "status", "positive": ["died"], "negative": ["discharged"]}}, "the event needs a time"),
        ({"course": {"within_hours": 6, "every_hours": 12}}, "at most `within_hours`"),
        ({"analyses": ["index"]}, "add `course` to `analyses`"),
        ({"measurements": {"path": "r.csv", "id": "id", "hours": "h", "window_hours": [0, 6.5]}}, "needs whole hours"),
    ],
)
def test_a_study_that_cannot_be_scored_by_hour_is_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        load_study(changed_demo(tmp_path, **{"course": {"within_hours": 6}} | keys))


def test_whole_days_cannot_time_an_early_warning_or_an_hours_readings(tmp_path):
    stays = plain_stays(60).assign(days=np.arange(60) % 7 + 1)
    study = write_study(
        tmp_path,
        stays,
        pd.DataFrame({"id": stays["id"], "day": 0, "lactate": stays["lactate"]}),
        measurements={"days": "day"},
        markers={"lactate": {"codes": ["lactate"], "unit": "mmol/L"}, "gcs": {"column": "gcs"}},
        outcome={"column": "died", "positive": [1], "negative": [0], "days": "days", "without_event": "competing"},
        analyses=["course"],
        course={"within_hours": 6},
    )
    with staged(study) as build:
        problems = INPUT_GATE.run(build).problems
        assert "whole days" in problems["events_have_times"]
        assert "readings of lactate are dated in whole days" in problems["readings_have_times"]
        build.connection.execute("update course_readings set hours = hours + 1.5")
        assert "readings_have_times" not in INPUT_GATE.run(build).problems


@pytest.mark.slow
def test_an_early_warning_on_a_holdout_with_too_few_markers_for_the_index(run_once, tmp_path):
    def write(folder):
        rare = {name: {"codes": [name], "direction": "high_is_bad"} for name in ("a", "b", "c", "d", "e")}
        markers = yaml.safe_load(write_demo("course", folder).read_text())["markers"] | rare
        markers["last_lactate"] = {"of": "lactate", "take": "last"}
        with (folder / "synthetic_readings.csv").open("a") as readings:
            readings.writelines(f"synthetic-{n:04d},0.5,{'abcde'[n % 5]},{n}e13\n" for n in range(1, 61))
        course = {"within_hours": 12, "every_hours": 5}
        return changed_demo(folder, markers=markers, course=course, validation={"holdout": 0.1})

    out = run_once("early-warning", write)
    warehouse = Warehouse(out)
    hours = warehouse.sql(
        """
        select hour, last_hour, validation, course_hours.outcome, probability,
            (ending = 'event' and end_hours < hour + 12)::int as is_near
        from course_hours join course_stays using (stay_id) join trajectories using (stay_id, hour)
        where scorer = 'course' and course_hours.outcome is not null
        """
    )
    assert set(hours["validation"]) == {"cv", "holdout"}
    assert ((hours["hour"] % 5 == 0) | (hours["hour"] == hours["last_hour"])).all()
    assert (hours["outcome"] == hours["is_near"]).all()
    assert hours["probability"].mean() == pytest.approx(hours["outcome"].mean(), rel=0.25)
    assert_terms_add_up(warehouse)
    counts = warehouse.sql(
        """
        select stays.n_readings as in_sql, scored.n_readings as in_python, count(*) as expected
        from course_stays as stays join trajectories as scored using (stay_id) join course_readings using (stay_id)
        where scorer = 'course' and hour = last_hour and hours < hour and variable <> 'last_lactate'
        group by stay_id, in_sql, in_python
        """
    )
    assert set(counts.nunique(axis=1)) == {1}
    freeze(warehouse.path, tmp_path / "model.json")
    assert load_study(changed_demo(tmp_path, model="model.json")).course.within_hours == 12
    with pytest.raises(InputError, match="predicts another outcome"):
        load_study(changed_demo(tmp_path, model="model.json", course={"within_hours": 6}))
