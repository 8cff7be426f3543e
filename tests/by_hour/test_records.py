"""An early warning of sepsis from synthetic raw records, beside the hourly SOFA."""

import pytest
import yaml
from sklearn.metrics import roc_auc_score

from sepsimart import Warehouse
from sepsimart.python_assets.inputs.synthetic.demos import write_demo
from tests.dashboard.releases import as_reported, opened, page, shareable_form, words

pytestmark = pytest.mark.slow


def write(folder):
    file = write_demo("records", folder)
    study = yaml.safe_load(file.read_text())
    study["records"]["time_zero"] = "icu_admission"
    study |= {"outcome": {"derived": "sepsis3"}, "analyses": ["course"], "validation": {"bootstrap": 20, "folds": 3}}
    study |= {"markers": ["lactate", "map", "heart_rate"], "course": {"within_hours": 24, "every_hours": 2}}
    file.write_text(yaml.safe_dump(study))
    return file


def test_the_hourly_sofa_is_the_latest_one_that_had_ended(run_once):
    out = run_once("sepsis-warning", write)
    warehouse = Warehouse(out)
    found = warehouse.sql("from metrics_by_hour where scorer = 'sofa_hourly' and metric = 'auroc' order by hour")
    assert (found["hour"] % 2 == 0).all()
    row = found.dropna(subset="estimate").iloc[-1]
    stays = warehouse.sql(
        """
        select course_hours.outcome, course_hours.weight, arg_max(sofa, ends_at) as sofa
        from course_hours join stays using (stay_id) join sofa_hourly using (stay_id)
        where course_hours.hour = ? and course_hours.outcome is not null
            and ends_at < time_zero + to_hours(course_hours.hour)
        group by stay_id, course_hours.outcome, course_hours.weight
        """,
        [int(row["hour"])],
    )
    assert row["estimate"] == pytest.approx(
        roc_auc_score(stays["outcome"], stays["sofa"], sample_weight=stays["weight"])
    )
    assert 0 < warehouse.sql("from alerts_by_threshold")["lead_hours_q3"].max() <= 24
    with opened(out) as release:
        assert "Hourly SOFA" in words(page(release, "Course"))
    assert "within the next 24 hours" in words(page(as_reported(shareable_form(out)), "Course"))
