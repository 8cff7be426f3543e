"""Files in which a row is not a stay. The draft is confirmed as it stands, and must then be right."""

import numpy as np
import pandas as pd
import pytest

from tests.support.drafts import confirmed, people, serial
from tests.support.studies import staged

LABS = ["lactate", "creatinine", "platelets"]
HOURS = (1.5, 14, 40)


def sheet(ids="repeated"):
    """Lactate is worst in the window at the second draw."""
    rows = serial("hours", HOURS)
    if ids == "blank below":
        rows.loc[rows["hours"] > 2, ["who", "age", "sex", "died"]] = None
    elif ids == "outcome on the last row":
        rows.loc[rows["hours"] < 40, "died"] = None
    return rows.astype({"died": "Int64", "age": "Int64"})


def repeating_form(times=("bloods_hours", HOURS)):
    forms = serial(*times)[["who", times[0], *LABS]].assign(redcap_repeat_instrument="bloods")
    forms["redcap_repeat_instance"] = forms.groupby("who").cumcount() + 1
    drugs = people()[["who"]].assign(redcap_repeat_instrument="drugs", redcap_repeat_instance=1, dose=2)
    records = people().drop(columns=LABS).assign(site___1=0, site___2=1)
    rows = pd.concat([records, forms, drugs]).sort_values("who", kind="stable").convert_dtypes()
    first = ["who", "redcap_repeat_instrument", "redcap_repeat_instance"]
    return rows[[*first, *rows.columns.drop(first)]]


def events():
    """Two arms. Age is asked at screening, and CRP is first measured on day 3."""
    everyone = people()
    forms = {
        "screening": everyone[["who", "age"]],
        "baseline": everyone[["who", *LABS]],
        "day_3": everyone[["who", *LABS]].assign(lactate=9.5, crp=everyone["platelets"]),
        "day_28": everyone[["who", "died"]],
    }
    rows = pd.concat(
        form.assign(redcap_event_name=[f"{event}_arm_{1 + n % 2}" for n in range(60)]) for event, form in forms.items()
    ).sort_values("who", kind="stable")
    return rows[["who", "redcap_event_name", "age", *LABS, "crp", "died"]].convert_dtypes()


def long_sheet():
    return sheet().melt(["who", "age", "died", "hours"], LABS, "Analyt", "Wert")


RIGHT_LACTATE = {
    "one sheet": (sheet, 1),
    "blank below": (lambda: sheet("blank below"), 1),
    "outcome on the last row": (lambda: sheet("outcome on the last row"), 1),
    "long": (long_sheet, 1),
    "visits of the first day": (lambda: serial("visit", ["baseline", "6h", "Day 2"]), 1),
    "visits of several days": (lambda: serial("day", [1, 2, 3]).sort_values("day", ascending=False), 0),
    "blank below, with visits": (
        lambda: sheet("blank below").drop(columns="hours").assign(visit=["V1", "V2", "V3"] * 60),
        0,
    ),
    "a repeating form": (repeating_form, 1),
    "a repeating form without times": (lambda: repeating_form(("note", "abc")), 0),
    "events": (events, 0),
}


@pytest.mark.parametrize(
    "shape",
    [name if name == "a repeating form" else pytest.param(name, marks=pytest.mark.slow) for name in RIGHT_LACTATE],
)
def test_the_confirmed_draft_gives_each_stay_its_own_values(init, shape):
    table, rise = RIGHT_LACTATE[shape]
    file = init("a.csv", a=table())
    confirmed(file)
    with staged(file) as database:
        found = database.query(
            """
            select stay_id, outcome, markers.value as lactate, covariates.value as age
            from stays join marker_values as markers using (stay_id) join covariate_values as covariates using (stay_id)
            where marker = 'lactate' and covariate = 'age' order by stay_id
            """
        )
    right = people()
    assert found["stay_id"].tolist() == right["who"].tolist()
    assert found[["outcome", "age"]].to_numpy().tolist() == right[["died", "age"]].to_numpy().tolist()
    np.testing.assert_allclose(found["lactate"], right["lactate"] + rise)


@pytest.mark.parametrize("shape", RIGHT_LACTATE)
def test_a_stay_is_drafted_for_each_id_and_no_id_is_shown(init, shape):
    file = init("a.csv", a=RIGHT_LACTATE[shape][0]())
    assert "P0" not in file.read_text("utf-8")
    study = confirmed(file)
    assert (study.stays.id, study.stays.patient, set(study.markers)) == ("who", None, set(LABS))
    assert bool(study.stays.fill_down) == shape.startswith("blank below")


def test_a_redcap_export_is_named_with_its_checkboxes(init):
    file = init("a.csv", a=repeating_form())
    draft, study = file.read_text("utf-8"), confirmed(file)
    assert "a REDCap export of 60 records in 300 rows" in draft
    assert "site___1, site___2: the choices of the checkbox field site" in draft
    assert study.stays.keep == {"redcap_repeat_instrument": [""]}
    assert (study.measurements.hours, study.measurements.keep) == (
        "bloods_hours",
        {"redcap_repeat_instrument": ["bloods"]},
    )


def test_redcaps_labels_are_recognised_as_its_names_are(init):
    labels = {"redcap_repeat_instrument": "Repeat Instrument", "redcap_repeat_instance": "Repeat Instance"}
    assert confirmed(init("a.csv", a=repeating_form().rename(columns=labels))).stays.keep == {"Repeat Instrument": [""]}


def test_each_variable_is_taken_from_its_event_and_no_predictor_from_a_later_one(init):
    study = confirmed(init("a.csv", a=events()))
    assert (study.stays.visit, study.stays.at) == ("redcap_event_name", ["baseline_arm_1", "baseline_arm_2"])
    assert study.outcome.at == ["day_28_arm_1", "day_28_arm_2"]
    assert study.covariates["age"].at == ["screening_arm_1", "screening_arm_2"]
    assert "crp" not in study.markers


def test_an_outcome_that_no_one_event_has_for_everyone_is_a_question(init):
    rows = events()
    early = rows["who"].isin(people().query("died == 1")["who"].head(5))
    rows.loc[early & rows["redcap_event_name"].str.startswith("day_3"), "died"] = 1
    rows = rows[~(early & rows["redcap_event_name"].str.startswith("day_28"))]
    assert "  at: [CONFIRM VISIT]" in init("a.csv", a=rows).read_text("utf-8")


def test_rows_with_outcomes_of_their_own_are_stays_of_one_patient(init):
    study = confirmed(init("a.csv", a=sheet().assign(died=lambda rows: rows["died"] * (rows["hours"] > 20))))
    assert (study.stays.id, study.stays.patient, study.measurements) == (None, "who", None)


def test_people_repeat_among_the_stays_of_a_serial_sheet_too(init):
    table = sheet().rename(columns={"who": "stay_id"}).assign(mrn=np.arange(180) // 6 + 100)
    study = confirmed(init("a.csv", a=table))
    assert (study.stays.id, study.stays.patient, study.measurements.hours) == ("stay_id", "mrn", "hours")


def test_a_marker_that_is_measured_once_keeps_its_time(init):
    table = sheet("blank below").assign(crp=lambda rows: rows["platelets"].where(rows["hours"] > 24))
    assert "crp" not in confirmed(init("a.csv", a=table)).markers


@pytest.mark.parametrize(
    "labels",
    [("Week 2", "Day 3", "Baseline"), ("48h", "24h", "pre"), ("Tag 3", "Aufnahme"), ("24h", "Baseline", "Discharge")],
    ids=str,
)
def test_the_first_visit_is_found_whatever_the_order_of_the_rows(init, labels):
    [first] = {"Baseline", "pre", "Aufnahme"}.intersection(labels)
    assert confirmed(init("a.csv", a=serial("Visite", labels))).stays.keep == {"Visite": [first]}
