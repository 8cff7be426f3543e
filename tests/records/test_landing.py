"""Reading MIMIC-IV's layout: from files and databases alike, and what is said of bad input."""

import shutil

import pandas as pd
import pytest

from sepsimart import InputError
from sepsimart.orchestration.definitions.graph import LANDING
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.inputs.landing.digest import files_digest, study_files
from sepsimart.python_assets.inputs.synthetic.records import write_records
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.commands import sepsimart
from tests.support.postgres import postgres  # noqa: F401
from tests.support.records import as_meds, mimic_tables, write_yaml

RAW_TABLES = [name for name, table in declared_tables().items() if table.source == "records" and "raw_" in name]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    write_records(folder, n_patients=12)
    return folder


@pytest.fixture
def mimic(original, tmp_path):
    return shutil.copytree(original, tmp_path / "mimic")


def study_of(path, folder):
    study = {"records": {"format": "mimic_iv", "path": str(path)}, "analyses": []}
    return load_study(write_yaml(folder / "study.yml", study))


def landed(path, folder):
    with open_draft(study_of(path, folder), folder / "out") as draft:
        draft.database.run(LANDING, draft=draft)
        rows = {name: f"select * exclude (file_number, row_number) from {name} order by all" for name in RAW_TABLES}
        counts = "select source, n_read, n_unmapped from raw_sources order by 1"
        return {name: draft.database.query(query).to_csv() for name, query in (rows | {"counts": counts}).items()}


def test_parquet_and_a_duckdb_file_land_as_csv_does(mimic, tmp_path):
    connection = mimic_tables(mimic)
    (tmp_path / "typed").mkdir()
    for (name,) in connection.sql("show tables").fetchall():
        connection.table(name).write_parquet(str(tmp_path / "typed" / f"{name}.parquet"))
    connection.execute(
        f"attach '{tmp_path}/mimic.duckdb' as stored; copy from database memory to stored; detach stored"
    )
    expected = landed(mimic, tmp_path)
    assert expected["raw_item_readings"].count("\n") > 1000
    assert landed(tmp_path / "typed", tmp_path) == expected
    assert landed(tmp_path / "mimic.duckdb", tmp_path) == expected


@pytest.mark.slow
def test_a_server_lands_as_csv_does_and_its_digest_covers_every_table(mimic, tmp_path, postgres, monkeypatch):  # noqa: F811
    def digest():
        with open_draft(study_of(postgres.url, tmp_path), tmp_path / "out") as draft:
            return draft.input_digest

    monkeypatch.setenv("PGPASSWORD", postgres.password)
    with postgres.connect() as server:
        server.execute("create schema mimiciv")
        try:
            for file in mimic.glob("*/*.csv"):
                columns = ", ".join(f"{name} text" for name in pd.read_csv(file, nrows=0))
                server.execute(f"create table mimiciv.{file.stem} ({columns})")
                with server.cursor().copy(f"copy mimiciv.{file.stem} from stdin (format csv, header)") as copy:
                    copy.write(file.read_bytes())
            assert landed(postgres.url, tmp_path) == landed(mimic, tmp_path)
            before = digest()
            assert digest() == before
            server.execute("update mimiciv.inputevents set rate = '0.5'")
            assert digest() != before
        finally:
            server.execute("drop schema mimiciv cascade")


def test_meds_gives_its_icu_admissions_as_stays_and_counts_each_row_once(mimic, tmp_path):
    study = {"records": as_meds(mimic, tmp_path / "meds"), "analyses": []}
    with open_draft(load_study(write_yaml(tmp_path / "study.yml", study)), tmp_path / "out") as draft:
        draft.database.run(LANDING, draft=draft)
        stays, sources = draft.database.read("raw_stays"), draft.database.read("raw_sources")
    assert sorted(stays["stay_id"] + " " + stays["patient_id"]) == [f"{3000 + n} {1000 + n}" for n in range(12)]
    assert sources["n_read"].sum() == len(pd.read_parquet(tmp_path / "meds" / "data" / "train" / "0.parquet"))


def test_only_the_items_that_are_needed_are_copied(mimic, tmp_path):
    chart = pd.read_csv(mimic / "icu" / "chartevents.csv")
    n_unread = chart["itemid"].isin([220210, 223761]).sum()  # respiratory rate and temperature
    assert f"chartevents,{len(chart)},{n_unread}\n" in landed(mimic, tmp_path)["counts"]


def test_the_digest_and_the_sensor_see_every_table(mimic, tmp_path):
    study = study_of(mimic, tmp_path)
    assert set(study_files(study)) == set(mimic.glob("*/*.csv"))
    before = files_digest(study)
    with (mimic / "hosp" / "microbiologyevents.csv").open("a") as file:
        file.write("\n")
    assert files_digest(study) != before


def test_an_unreadable_cell_is_named_and_not_quoted(mimic, tmp_path):
    file = mimic / "hosp" / "patients.csv"
    patients = pd.read_csv(file, dtype=str)
    patients.loc[3, "dod"] = "Easter 2023"
    patients.to_csv(file, index=False)
    with pytest.raises(InputError, match=r"patients.csv, row 5: 'dod' is not a time") as refusal:
        landed(mimic, tmp_path)
    assert "Easter" not in str(refusal.value)


def test_a_missing_table_is_named(mimic, tmp_path):
    (mimic / "icu" / "inputevents.csv").unlink()
    with pytest.raises(InputError, match="lacks icu/inputevents"):
        landed(mimic, tmp_path)


@pytest.mark.parametrize(("layout", "is_septic"), [("mimic_iv", True), ("mimic_iv", False), ("meds", False)])
def test_init_recognises_the_layout(mimic, tmp_path, layout, is_septic):
    folder = mimic if layout == "mimic_iv" else as_meds(mimic, tmp_path / "meds")["path"]
    if not is_septic:
        (mimic / "hosp" / "microbiologyevents.csv").unlink()
    assert sepsimart("init", folder, "--to", tmp_path / "drafted.yml").status == 0
    study = load_study(tmp_path / "drafted.yml")
    assert (study.records.format, study.needs_sepsis) == (layout, is_septic)
    assert study_files(study)
