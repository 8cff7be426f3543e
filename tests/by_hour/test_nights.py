"""A frozen course model, run on two nights' exports."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from sepsimart.python_assets.inputs.synthetic.hourly import LAST_ADMISSION, hourly_cohort
from tests.dashboard.releases import as_reported, opened, page, shareable_form, words
from tests.support.commands import sepsimart

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("course")]


def test_each_night_scores_the_open_stays_at_their_own_hour(course_out, tmp_path):
    study = write_demo("course", tmp_path)
    study.write_text(study.read_text().replace("analyses:", "model: model.json\nanalyses:"))
    assert sepsimart("freeze", tmp_path / "model.json", "--out", course_out).status == 0
    nights = []
    for exported in (LAST_ADMISSION - timedelta(hours=24), LAST_ADMISSION):
        stays, readings = hourly_cohort(300, seed=2, exported=exported)
        stays, readings = (
            rows.replace({"stay_id": "^", "patient_id": "^"}, "new-", regex=True) for rows in (stays, readings)
        )
        stays.to_csv(tmp_path / "synthetic_stays.csv", index=False)
        readings.to_csv(tmp_path / "synthetic_readings.csv", index=False)
        finished = sepsimart("run", study, "--out", tmp_path / "out")
        assert finished.status == 0, finished.err
        warehouse = Warehouse(tmp_path / "out")
        current = warehouse.sql("from current_risk order by stay_id").set_index("stay_id")
        is_before_horizon = stays["admitted"].dt.normalize() > exported - timedelta(days=14)
        admitted = stays[(stays["status"] == "in hospital") & is_before_horizon].set_index("stay_id")["admitted"]
        hours = ((exported - admitted) // pd.Timedelta(hours=1)).clip(upper=48)
        assert current["hour"].to_dict() == hours[hours > 0].to_dict()
        nights.append((current, warehouse.sql("from trajectories").set_index(["scorer", "stay_id", "hour"])))

    (first, first_hours), (second, second_hours) = nights
    assert len(first.index.difference(second.index)) > 0 < len(second.index.difference(first.index))
    pd.testing.assert_frame_equal(second_hours.loc[first_hours.index], first_hours)
    assert not second_hours["in_sample"].any()
    moved = second.dropna(subset="change")
    for hour, risk in (("hour", "probability"), ("earlier_hour", "earlier_probability")):
        keys = list(zip(moved.index, moved[hour], strict=True))
        np.testing.assert_allclose(second_hours.loc["course"].loc[keys, "probability"], moved[risk])
    ages = warehouse.sql("from drift_bins where scope = 'all' and name = 'age'")
    assert ages["n_stays"].sum() == len(warehouse.sql("from course_stays where not is_open or last_hour = 48")) < 300
    assert set(warehouse.sql("from metrics_by_hour")["validation"]) == {"external"}
    with opened(tmp_path / "out") as release:
        for shown in (release, as_reported(shareable_form(tmp_path / "out"))):
            assert "new to the frozen model" in words(page(shown, "Course"))
