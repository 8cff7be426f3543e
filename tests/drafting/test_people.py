"""One person must never be in two folds: `init` drafts who repeats, and a run stops where the study does not say."""

import numpy as np
import pandas as pd
import pytest
import yaml

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs import independence
from sepsimart.python_assets.inputs.synthetic.demos import COHORTS, write_demo
from sepsimart.python_assets.study_file import load_study
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.commands import sepsimart
from tests.support.drafts import confirmed, people, serial
from tests.support.postgres import postgres  # noqa: F401
from tests.support.studies import write_study

MARKERS = {"lactate": {"column": "lactate", "unit": "mmol/L"}, "platelets": {"column": "platelets", "unit": "10^9/L"}}
IDS = {
    "codes": lambda number: f"P{number:03}",
    "numbered from 1": lambda number: number,
    "numbers with gaps": lambda number: number * 7 + number % 5,
    "hospital numbers": lambda number: 1_000_003 + number * 104_729 % 899_981,
    "site and number": lambda number: f"{number % 4 + 1:02}-{number:03}",
    "names": lambda number: f"{'ABCDEFGH'[number % 8]}ena {'ABCDEFGH'[number // 8]}erson",
}


def repeated(ids, *, shuffle, columns):
    """Each person has one to three rows, under a column whose name says nothing."""
    rows = serial().sample(frac=0.8, random_state=1)
    rows = rows if shuffle else rows.sort_index()
    return rows.assign(Kürzel=rows["who"].str[1:].astype(int).map(IDS[ids]))[["Kürzel", "died", *MARKERS, *columns]]


def refusal(folder, rows, **stays):
    study = load_study(write_study(folder / "run", rows, markers=MARKERS, stays={"id": None} | stays))
    try:
        independence.refuse_repeated_people(study, None)
    except InputError as error:
        return str(error)
    return None


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("columns", [[], ["age", "sex"], ["timepoint"]], ids=str)
def test_people_are_found_whatever_their_column_is_called(init, tmp_path, ids, shuffle, columns):
    table = repeated(ids, shuffle=shuffle, columns=columns)
    stays = confirmed(init("a.csv", a=table)).stays
    assert stays.patient == "Kürzel" or (stays.id, stays.keep) == ("Kürzel", {"timepoint": ["T0"]})
    assert f"'Kürzel' has {table['Kürzel'].nunique()} values in 144 rows" in refusal(tmp_path, table)


@pytest.mark.parametrize("name", ["pt", "hospital_id", "Unit No", "birth_id"])
def test_a_name_that_suggests_something_else_does_not_hide_people(init, name):
    table = repeated("numbered from 1", shuffle=True, columns=[]).rename(columns={"Kürzel": name})
    study = confirmed(init("a.csv", a=table))
    assert (study.stays.patient, set(study.markers)) == (name, set(MARKERS))


def test_the_message_shows_no_id_and_its_advice_works(tmp_path):
    table = serial().rename(columns={"who": "studyid"})
    study = write_study(tmp_path, table, markers=MARKERS, stays={"id": None})
    stopped = sepsimart("check", study, "--out", tmp_path / "out")
    assert stopped.status == 2
    assert "Set `stays.patient` to 'studyid'" in stopped.err
    assert "`stays.independent: true`" in stopped.err
    assert not any(b"P001" in file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert "P0" not in stopped.out + stopped.err
    assert refusal(tmp_path, table, patient="studyid") is None
    assert refusal(tmp_path, table, independent=True) is None
    assert refusal(tmp_path, table, keep={"timepoint": ["t0"]}) is None


def readmissions(name):
    """Some people come back, with other values and another outcome."""
    rows = pd.concat(
        [people(), people().head(20).assign(died=people(seed=1)["died"], lactate=people(seed=1)["lactate"])]
    )
    return rows.rename(columns={"who": name}).assign(stay_id=range(500, 580))


@pytest.mark.parametrize("name", ["MRN", "subject_id", "Kürzel"])
def test_a_stays_id_does_not_hide_readmissions(init, tmp_path, name):
    stays = confirmed(init("a.csv", a=readmissions(name))).stays
    assert (stays.id, stays.patient) == ("stay_id", name)
    assert f"{name!r} has 60 values in 80 rows" in refusal(tmp_path, readmissions(name), id="stay_id")


def test_the_person_is_drafted_and_not_the_admission_that_also_repeats(init):
    table = serial().drop(columns="timepoint").assign(hadm_id=np.arange(180) * 2 // 3 + 7000, stay_id=range(180))
    stays = confirmed(init("a.csv", a=table.rename(columns={"who": "mrn"}))).stays
    assert (stays.id, stays.patient) == ("stay_id", "mrn")


def test_visits_of_unnamed_people_are_cut_to_the_first(init):
    table = serial().assign(who=lambda rows: rows["who"] + "-" + rows["timepoint"])
    stays = confirmed(init("a.csv", a=table[["who", "timepoint", "died", "lactate"]])).stays
    assert stays.keep == {"timepoint": ["T0"]}


@pytest.mark.parametrize(
    "ids", [lambda rows: rows["who"] + "_" + rows["timepoint"], lambda rows: rows["who"].drop_duplicates()]
)
def test_people_whom_no_column_names_in_each_row_are_a_question(init, ids):
    table = serial().assign(who=ids)[["who", "died", "lactate"]]
    assert "  patient: CONFIRM COLUMN" in init("a.csv", a=table).read_text("utf-8")


@pytest.mark.parametrize("n", [60, 400, 3000])
@pytest.mark.parametrize("stay_id", [None, "who"])
def test_what_different_people_share_raises_no_alarm(init, tmp_path, n, stay_id):
    for seed in range(3):
        rng, table = np.random.default_rng(seed), people(n, seed)
        days = np.where(table["died"], rng.integers(1, 90, n), rng.integers(90, 200, n))
        others = {
            "Tage": days,
            "Jahrgang": 2024 - table["age"],
            "Bett": [f"B{bed}" for bed in rng.integers(1, 25, n)],
            "site_id": np.arange(n) // 5,
            "Haupt": [f"A{code}.9" for code in rng.geometric(0.1, n)],
            "Rest": [f"−{value}" for value in rng.integers(1, n // 2, n)],
            "PT": rng.integers(11, 40, n),
            "Zellen": rng.integers(100, 999, n) * 1000,
            "Tag": pd.to_datetime(rng.integers(0, 200, n), unit="D", origin="2024-01-01").strftime("%Y%m%d"),
            "admission_no": rng.geometric(0.5, n),
            "mrn": np.where(rng.random(n) < 0.1, "unknown", table["who"]),
        }
        table = table.assign(**others).sort_values(["Tage", "Jahrgang", "site_id"][seed])
        assert refusal(tmp_path, table, id=stay_id) is None
    assert confirmed(init("a.csv", a=table.drop(columns="mrn"))).stays.patient is None


def test_an_id_that_is_in_another_visits_row_is_found(tmp_path):
    table = serial().assign(mrn=lambda rows: pd.Series(np.arange(180) // 6 + 100).where(rows["timepoint"] == "T24"))
    assert "'mrn' has 30 values in 60 rows" in refusal(tmp_path, table, id="who", visit="timepoint", at=["T0"])


def test_a_row_that_is_there_twice_is_one_stay(init, tmp_path):
    table = people().assign(mrn=range(100, 160)).rename(columns={"who": "record_id"}).iloc[[*range(60), *range(20)]]
    assert refusal(tmp_path, table, id="record_id") is None
    assert confirmed(init("a.csv", a=table)).stays.id == "record_id"


def test_people_who_repeat_only_far_down_a_large_file_are_found(tmp_path, monkeypatch):
    monkeypatch.setattr(independence, "MAX_CELLS", 400)
    assert "'who' has 60 values in 180 rows" in refusal(tmp_path, serial().sort_values("timepoint"))


def test_a_table_on_a_server(postgres, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    with postgres.connect() as server:
        server.execute(
            """
            create table readmissions as
            select n as id, 'M' || n % 40 as "MRN", n / 40 as episode, n % 2 as died, 2 as lactate, 99 as platelets
            from generate_series(0, 59) as n
            """
        )
    place = {"path": postgres.url, "table": "readmissions", "id": "id"}
    assert "'MRN' has 40 values in 60 rows" in refusal(tmp_path, "", **place)
    assert refusal(tmp_path, "", **place, keep={"episode": ["0"]}) is None


@pytest.mark.parametrize("demo", COHORTS)
def test_the_demos_raise_no_alarm(tmp_path, demo):
    study = load_study(write_demo(demo, tmp_path))
    independence.refuse_repeated_people(
        study.model_copy(update={"stays": study.stays.model_copy(update={"id": None})}), None
    )


@needs_real_cohorts
@pytest.mark.parametrize(
    ("file", "outcome", "keys"),
    [
        ("blantyre/BTparticipants.csv", "died", {}),
        ("gucyetmez/sepsis_sirs.csv", "Group", {}),
        ("support2/support2.csv", "hospdead", {}),
        ("yunus/journal.pone.0206527.s001.xlsx", "Outcome", {"header_rows": 2, "last_row": 366}),
        ("physionet2012/stays.csv", "died", {}),
        ("physionet2019/stays.csv", "sepsis", {}),
    ],
)
def test_real_cohorts_raise_no_alarm_even_with_next_to_nothing_mapped(tmp_path, file, outcome, keys):
    study = {
        "name": "real",
        "stays": {"path": str(SHARED / "data" / file), **keys},
        "outcome": {"column": outcome, "positive": [1], "negative": [0]},
        "markers": {"gcs": {"column": outcome}},
    }
    (tmp_path / "study.yml").write_text(yaml.safe_dump(study))
    independence.refuse_repeated_people(load_study(tmp_path / "study.yml"), None)


@pytest.mark.parametrize("columns", [["died"], ["age"], ["timepoint"], ["age_once"]], ids=str)
def test_an_id_that_is_blank_below_its_first_row_is_found(tmp_path, columns):
    rows = serial().assign(who=lambda rows: rows["who"].drop_duplicates(), row=range(180))
    rows["age_once"] = rows["age"].where(rows["who"].notna())
    table = rows[["who", "row", *MARKERS]].assign(died=np.random.default_rng(0).integers(0, 2, 180))
    table = table.assign(**{name.removesuffix("_once"): rows[name] for name in columns})
    for keys in ({}, {"id": "row"}, {"id": "row", "patient": "who"}):
        assert "'who' is blank in 120 rows" in refusal(tmp_path, table, **keys)
    assert refusal(tmp_path, table, id="who", fill_down=True) is None
    assert refusal(tmp_path, table.assign(who=table["who"].ffill()), patient="who") is None


@pytest.mark.parametrize("order", ["who", "died", "age"])
def test_an_id_that_some_people_lack_raises_no_alarm(tmp_path, order):
    table = people(400).sort_values(order)
    table = table.assign(mrn=table["who"].mask(np.random.default_rng(0).random(400) < 0.2))
    table = table.assign(certificate=table["who"].where(table["died"] == 1)).drop(columns="who")
    assert refusal(tmp_path, table) is None
    assert refusal(tmp_path, table, patient="mrn") is None
