"""A run that starts from the last run's readings gives the tables of a run from nothing."""

import shutil
import stat
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from sepsimart.orchestration.definitions.building import build_models
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.definitions.graph import LANDING, dbt_stages, study_steps, upstream
from sepsimart.orchestration.definitions.refresh import refresh
from sepsimart.orchestration.increments import tables
from sepsimart.orchestration.increments.kept_readings import KeptReadings
from sepsimart.orchestration.releases.draft import open_draft
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.workspace import CACHE
from tests.support.studies import staged, write_study
from tests.support.warehouses import assert_same_tables

TYPICAL = {"lactate": 2.5, "sodium": 140, "sbp": 120, "dbp": 65, "fio2": 0.4}
MARKERS = {
    "lactate": {"codes": ["lactate"], "unit": "mmol/L", "take": "mean"},
    "sodium": {"codes": ["sodium"]},
    "sbp": {"codes": ["sbp"], "panel": False},
    "dbp": {"codes": ["dbp"], "panel": False},
    "map": {"derived": True},
    "pao2": {"column": "pao2", "unit": "mmHg", "panel": False},
    "fio2": {"codes": ["fio2"], "unit": "fraction", "panel": False},
    "pf_ratio": {"derived": True},
    "gcs": {"column": "gcs"},
}
MEASUREMENTS = {
    "path": "labs-*.csv",
    "id": "id",
    "code": "code",
    "value": "value",
    "time": "time",
    "entered": "version",
    "window_hours": [0, 24],
}


@pytest.fixture(autouse=True)
def _any_study_is_kept(monkeypatch):
    monkeypatch.setattr("sepsimart.orchestration.increments.new_files.MIN_READINGS", 0)


class Hospital:
    """Synthetic stays, and files of their readings with repeats, corrections and unusable values."""

    def __init__(self, folder):
        self.folder, self.rng, self.stays = folder, np.random.default_rng(0), pd.DataFrame()
        self.files = {name: self.readings(self.admit(50)) for name in ("c", "e", "g")}

    def admit(self, n_stays):
        ids = self.rng.choice(10**6, n_stays, replace=False).astype(str)
        new = {
            "id": ids,
            "person": ids,
            "admitted": pd.Timestamp("2026-03-01") + pd.to_timedelta(self.rng.integers(200, size=n_stays), "h"),
            "died": self.rng.integers(2, size=n_stays),
            "gcs": self.rng.integers(3, 16, n_stays),
            # Only the last stays have one. A derived value has its row, so such a stay changes when it moves.
            "pao2": np.where(np.arange(n_stays) >= n_stays - 2, 90.0, np.nan),
        }
        self.stays = pd.concat([self.stays, pd.DataFrame(new)], ignore_index=True)
        return self.stays.tail(n_stays)

    def readings(self, stays, n_each=40):
        stays = stays.loc[stays.index.repeat(n_each)]
        codes, n_rows = self.rng.choice([*TYPICAL, "unmapped"], len(stays)), len(stays)
        values = pd.Series(codes).map(TYPICAL).fillna(1) * self.rng.choice([0.9, 1, 1.1], n_rows)
        rows = {
            "id": stays["id"].to_numpy() + self.rng.choice(["", ".0"], n_rows, p=[0.9, 0.1]),
            "code": codes,
            "value": values.round(2).astype(str).mask(self.rng.random(n_rows) < 0.01, "haemolysed"),
            "time": stays["admitted"].to_numpy() + pd.to_timedelta(self.rng.integers(5, size=n_rows) * 7, "h"),
            "version": self.rng.integers(2, size=n_rows),
        }
        return pd.DataFrame(rows)

    def export(self, **keys):
        stays = {"patient": "person", "time_zero": "admitted"}
        keys = {"stays": stays, "markers": MARKERS, "measurements": MEASUREMENTS} | keys
        study = write_study(self.folder, self.stays, **keys)
        for file in self.folder.glob("labs-*"):
            file.unlink()
        for name, rows in self.files.items():
            rows.to_csv(self.folder / f"labs-{name}.csv", index=False)
        return study


@pytest.fixture
def hospital(tmp_path):
    return Hospital(tmp_path)


@contextmanager
def night(study_file, said=None):
    """A run as far as the landed tables, from what the last one kept."""
    study, out = load_study(study_file), study_file.parent / "nightly"
    kept = KeptReadings(out / CACHE / "readings", study, is_usable=True, is_wanted=True)
    with open_draft(study, out, [].append if said is None else said.append, kept=kept) as draft:
        draft.database.run(LANDING, draft=draft)
        yield draft


def stage(study_file):
    """Stage the study, and compare its tables with those from nothing. Returns the stays staged; None for all."""
    said = []
    with night(study_file, said) as draft, staged(study_file) as whole:
        project = dbt_project(draft.study)
        names = dbt_stages(project.parents, study_steps(draft.study))[0]
        build_models(draft, names)
        for name in {*names, *LANDING.writes} & draft.database.stored_tables().keys() & whole.stored_tables().keys():
            ours, theirs = (database.query(f"from {name} order by all") for database in (draft.database, whole))
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True, obj=name)
        assert all(map(whole.count, tables.MERGED))
        draft.is_published = True
    return next((int(line.split()[4]) for line in said if line.startswith("Staging the readings of")), None)


def kept_files(hospital, out="nightly"):
    return list((hospital.folder / out / CACHE / "readings").glob("*"))


@pytest.mark.slow
def test_only_the_changed_stays_are_staged_whatever_changed_them(hospital):
    keys = {"cohort": [{"name": "First", "first_stay": True}, {"name": "Awake", "variable": "gcs", "at_least": 4}]}
    assert stage(hospital.export(**keys)) is None

    # New stays; late results, repeats and corrections for old ones; and readings of a stay that is not listed yet.
    new, old = hospital.admit(4), hospital.stays.iloc[[0, 60, 120]]
    hospital.files["h"] = hospital.readings(pd.concat([new, old]))
    hospital.stays, unlisted = hospital.stays[:-1].copy(), hospital.stays[-1:]
    assert stage(hospital.export(**keys)) == 3 + 3

    # A file that sorts first, and one that has grown. The stay is listed now, and is the first of an old patient.
    hospital.files["a"] = hospital.readings(hospital.stays.iloc[[1, 61]])
    hospital.files["e"] = pd.concat([hospital.files["e"], hospital.readings(hospital.stays.iloc[[2]])])
    earlier = unlisted.assign(person=hospital.stays["person"][hospital.stays["admitted"].idxmax()])
    hospital.stays = pd.concat([hospital.stays, earlier], ignore_index=True)
    assert stage(hospital.export(**keys)) == 2 + 1 + 1

    # A file is gone, and a value is edited. Of three stays the time zero, a marker and the outcome are corrected.
    del hospital.files["a"]
    hospital.files["g"].loc[0, ["code", "value"]] = "sodium", "171"
    hospital.stays.loc[5, "admitted"] += pd.Timedelta(hours=9)
    hospital.stays.loc[6, "gcs"] = 3 if hospital.stays.loc[6, "gcs"] > 3 else 15
    hospital.stays.loc[7, "died"] = 1 - hospital.stays.loc[7, "died"]
    assert stage(hospital.export(**keys)) == 2 + 1 + 2

    hospital.stays = hospital.stays[::-1]
    assert stage(hospital.export(**keys)) == hospital.stays["pao2"].count()
    assert stage(hospital.export(**keys)) == 0


@pytest.mark.slow
def test_one_file_that_is_exported_anew_each_night(hospital):
    hospital.files = {"all": pd.concat(hospital.files.values())}
    stage(hospital.export())
    hospital.files["all"] = hospital.files["all"][::-1]
    assert stage(hospital.export()) is None
    hospital.files["all"] = pd.concat([hospital.files["all"], hospital.readings(hospital.admit(2))])
    assert stage(hospital.export()) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "ambiguous", "telling"),
    [("time", "03/04/2026 10:00", "03/24/2026 10:00"), ("value", "1,250", "1,5")],
    ids=["date_order", "decimal_mark"],
)
def test_a_file_that_changes_what_old_cells_mean_has_every_stay_staged(hospital, column, ambiguous, telling):
    one_reading = hospital.files["c"].query("code == 'lactate'")[:1]
    hospital.files["h"] = one_reading.assign(**{column: ambiguous})
    stage(hospital.export())
    hospital.files["i"] = one_reading.assign(**{column: telling})
    assert stage(hospital.export()) is None


@pytest.mark.slow
@pytest.mark.parametrize("leaves", ["stays", "readings"])
def test_nothing_is_kept_of_a_stay_that_left_the_input(hospital, leaves):
    stage(hospital.export())
    if leaves == "stays":
        hospital.stays = hospital.stays[:-1]
    else:
        hospital.files["g"] = hospital.files["g"][:-40]
    assert stage(hospital.export()) == (leaves == "readings")
    assert kept_files(hospital) == []


@pytest.mark.slow
def test_kept_readings_are_private_outlast_a_failed_run_and_are_used_only_if_whole(hospital):
    def is_used(**keys):
        with night(hospital.export(**keys)) as draft:
            assert draft.database.count("raw_readings") == n_readings
            return draft.kept_readings.is_usable

    stage(hospital.export())
    n_readings = sum(rows["code"].isin(TYPICAL).sum() for rows in hospital.files.values())
    [kept] = kept_files(hospital)
    assert not (kept.stat().st_mode | kept.parent.stat().st_mode) & stat.S_IRWXO
    assert not is_used(measurements=MEASUREMENTS | {"window_hours": [0, 12]})
    assert not is_used(markers=MARKERS | {"sodium": {"codes": ["sodium"], "take": "last"}})
    assert is_used(labels={"gcs": "Coma"}, validation={"seed": 7})
    with kept.open("r+b") as stream:
        stream.seek(kept.stat().st_size // 2)
        stream.write(b"damage")
    assert not is_used()


@pytest.mark.slow
def test_the_release_equals_that_of_force_with_a_scenario_and_the_course(hospital):
    keys = {
        "analyses": ["index", "course"],
        "validation": {"bootstrap": 20},
        "scenarios": {"first half": {"measurements": {"window_hours": [0, 12]}}},
    }
    out, said = hospital.folder / "out", []
    refresh(hospital.export(**keys), out)
    whole = shutil.copytree(out, hospital.folder / "whole")
    hospital.files["a"] = hospital.readings(pd.concat([hospital.stays[:2], hospital.admit(5)]))
    refresh(hospital.export(**keys), out, said.append)
    refresh(hospital.export(**keys), whole, said.append, force=True)
    assert [line for line in said if line.startswith("Staging")] == [
        "Staging the readings of 7 new or changed stays, of 155"
    ]
    assert_same_tables(whole, out)


@pytest.mark.parametrize(
    "hook",
    [
        "",
        "create macro twice(x) as 2 * x",
        "create sequence ids",
        "create type ward as enum ('a')",
        "create schema mine",
    ],
)
def test_nothing_that_a_dbt_hook_made_reaches_the_next_run(hospital, hook):
    with night(hospital.export()) as draft:
        for name in set(tables.ALL) - draft.database.stored_tables().keys():
            draft.database.create(name)
        draft.database.connection.execute(hook)
        draft.is_published = True
    assert len(kept_files(hospital)) == (not hook)


def test_the_merged_models_read_no_table_whose_change_could_go_unnoticed(hospital):
    project = dbt_project(load_study(hospital.export()))
    views = {name for name, node in project.tables.items() if node["config"]["materialized"] == "view"}
    read = {parent for name in tables.MERGED for parent in project.parents[name]}
    while looked_through := read & views:
        read = read - views | {parent for name in looked_through for parent in project.parents[name]}
    of_settings_and_code = {"study_fields", "study_settings", "zone_offsets", "marker_derivations"}
    assert read - of_settings_and_code <= set(tables.ALL)
    assert (project.downstream(tables.MERGED) & upstream(tables.MERGED, project.parents)) - views <= set(tables.MERGED)
