"""What is charted from an hour on changes no marker before that hour."""

import shutil

import pandas as pd
import pytest

from sepsimart.python_assets.inputs.synthetic.records import write_records
from sepsimart.python_assets.study.concepts import SOFA_MARKERS
from tests.support.records import mimic_tables, write_yaml
from tests.support.studies import staged

pytestmark = pytest.mark.slow

# Each stay is cut at an hour of its own, with drugs of 20 to 140 minutes and gaps in the charting around it.
HARD_CASES = """
    create table cuts as
    select subject_id, stay_id as cut_stay, 2 + stay_id * 7 % 44 as cut_hour, intime + to_hours(cut_hour) as cut_at
    from icustays;
    insert into inputevents by name
    select cut_stay as stay_id, 221906 as itemid, cut_at - to_minutes(cut_stay * 13 % 70) as starttime,
        starttime + to_minutes(20 + cut_stay * 17 % 120) as endtime, 0.2 as rate
    from cuts where cut_stay % 2 = 0;
    delete from chartevents using cuts
    where stay_id = cut_stay and itemid = 220045 and charttime < cut_at
        and (stay_id % 7 = 0 or (stay_id % 5 = 0 and charttime > cut_at - interval 8 hours))
"""
BEFORE = "select * exclude (cut_stay, cut_hour, cut_at) from {} join cuts using (subject_id) where charttime < cut_at"
CUT = {name: BEFORE.format(name.split("/")[1]) for name in ("icu/chartevents", "icu/outputevents", "hosp/labevents")}
CUT["icu/icustays"] = "select * replace (null as outtime) from icustays"
CUT["icu/inputevents"] = """
    select inputevents.* replace (if(endtime < cut_at, endtime, null) as endtime)
    from inputevents join cuts on stay_id = cut_stay where starttime < cut_at
"""


@pytest.mark.parametrize("definitions", ["published", "mimic_code"])
def test_records_that_are_cut_at_an_hour_give_the_same_markers_before_it(tmp_path, definitions):
    write_records(tmp_path / "whole", n_patients=80)
    raw = mimic_tables(tmp_path / "whole").execute(HARD_CASES)
    for name in ("inputevents", "chartevents"):
        raw.table(name).write_csv(str(tmp_path / "whole" / "icu" / f"{name}.csv"))
    shutil.copytree(tmp_path / "whole", tmp_path / "cut")
    for name, query in CUT.items():
        raw.sql(query).write_csv(str(tmp_path / "cut" / f"{name}.csv"))
    cuts, found = raw.sql("select cut_stay::text as stay_id, cut_hour from cuts").df(), []
    for folder in ("whole", "cut"):
        records = {"format": "mimic_iv", "path": folder, "window_hours": [0, 48], "definitions": definitions}
        study = {"records": records, "markers": [*SOFA_MARKERS, "gcs", "pf_ratio", "lactate"], "analyses": []}
        with staged(write_yaml(tmp_path / "study.yml", study)) as build:
            build.connection.register("cuts", cuts)
            readings = "select stay_id, field_id, hours, value from int_record_readings join cuts using (stay_id)"
            found.append(build.query(f"{readings} where hours < cut_hour order by all"))
    assert len(found[0]) > 5000
    pd.testing.assert_frame_equal(*found)
