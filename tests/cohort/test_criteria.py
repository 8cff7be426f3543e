"""A cohort defined in the study file is the cohort of a file filtered by hand."""

import numpy as np
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.dashboard.sections.cohort_flow import flow_figure
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.orchestration.cli.terminal.summary import print_summary
from sepsimart.python_assets.display.charts.style import specification
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.sharing.shareable import shareable_tables
from sepsimart.python_assets.warehouse.connection import open_warehouse
from tests.support.gates import run_check
from tests.support.pages import write_files
from tests.support.studies import PLAIN_MARKERS, plain_stays, reopened, staged, write_study

CRITERIA = [
    {"name": "Adults", "variable": "age", "at_least": 18},
    {"name": "First stay", "first_stay": True},
    {"name": "Lactate measured", "variable": "lactate", "measured": True},
    {"name": "ICU <b>{{ 1/0 }}'", "variable": "ward", "in": ["ICU", "hdu"]},
]
KEYS = {
    "stays": {"patient": "person", "time_zero": "admitted"},
    "measurements": {"hours": "hours"},
    "markers": PLAIN_MARKERS | {"heart_rate": {"codes": ["pulse"]}},
    "covariates": {"age": {"column": "age"}, "ward": {"column": "ward", "type": "category"}},
    "validation": {"bootstrap": 20},
}


def hospital():
    rng, stays = np.random.default_rng(1), plain_stays(240)
    stays = stays.assign(
        person=rng.integers(0, 400, 240),
        admitted=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(240), "D"),
        age=rng.integers(5, 90, 240),
        ward=np.where(np.arange(240) % 50 == 1, "theatre", rng.choice(["icu", "HDU"], 240)),
        lactate=stays["lactate"].mask(rng.random(240) < 0.12),
    )
    # Faults among the children would block a run that looked beyond the cohort.
    stays = stays.astype({"died": str, "sodium": str})
    stays.loc[stays["age"] < 18, ["died", "sodium"]] = "?"
    readings = pd.DataFrame({"id": stays["id"].repeat(2), "hours": 1, "pulse": rng.integers(60, 140, 480)})
    return stays, readings


def by_hand(stays):
    """The stays that remain after each step."""
    adults = stays[stays["age"] >= 18]
    first = adults.sort_values("admitted").drop_duplicates("person")
    measured = first[first["lactate"].notna()]
    return [stays, adults, first, measured, measured[measured["ward"] != "theatre"]]


@pytest.fixture(scope="module")
def out(run_once):
    return run_once("criteria", lambda folder: write_study(folder, *hospital(), cohort=CRITERIA, **KEYS))


@pytest.mark.slow
def test_the_results_are_those_of_a_filtered_file(out, run_once):
    stays, readings = hospital()
    filtered = run_once("filtered", lambda folder: write_study(folder, by_hand(stays)[-1], readings, **KEYS))
    for table in ("stays", "marker_values", "predictions", "metrics", "input_quality", "sample_accounting"):
        pd.testing.assert_frame_equal(*(Warehouse(run).sql(f"from {table} order by all") for run in (out, filtered)))


def test_the_flow_counts_each_step(out):
    steps, flow = by_hand(hospital()[0]), Warehouse(out).sql("from cohort_flow order by step")
    assert flow["name"].tolist() == ["All stays", *(criterion["name"] for criterion in CRITERIA)]
    assert flow["n_stays"].tolist() == [len(stays) for stays in steps]
    assert flow["n_patients"].tolist() == [stays["person"].nunique() for stays in steps]
    assert flow["n_excluded"].tolist() == [0, *-np.diff(flow["n_stays"])]
    assert flow["n_without_value"].tolist() == [0, 0, 0, flow["n_excluded"][3], 0]
    fates = Warehouse(out).sql("select status, n_rows from row_accounting where source = 'stays'")
    assert dict(fates.to_numpy()) == {"used": len(steps[-1]), "excluded": 240 - len(steps[-1])}


def test_a_flow_that_does_not_add_up_is_blocked(out, tmp_path):
    with reopened(out.parent / "input" / "study.yml", out, tmp_path) as database:
        database.connection.execute("update cohort_flow set n_excluded = n_excluded + 1 where step = 2")
        assert "First stay" in str(run_check(INPUT_GATE, "cohort_flow_adds_up", database).error)


def test_the_summary_has_the_flow_and_the_draws_with_two_results(out, capsys):
    print_summary(out)
    said, (stays, readings) = " ".join(capsys.readouterr().out.split()), hospital()
    assert f"Adults {len(by_hand(stays)[1])} " in said
    n_differing = (readings[readings["id"].isin(by_hand(stays)[-1]["id"])].groupby("id")["pulse"].nunique() > 1).sum()
    assert f"{n_differing} draws have two different results" in said


def test_the_shareable_flow_hides_a_small_step(out):
    with open_warehouse(out / "warehouse.duckdb") as warehouse:
        form = shareable_tables(warehouse.table)
    exact, flow = Warehouse(out).sql("from cohort_flow order by step"), form["cohort_flow"]
    assert 0 < exact["n_excluded"][4] < 10
    assert flow["n_excluded"].isna().tolist() == [False, False, False, False, True]
    assert flow["n_stays"].tolist() == (5 * (exact["n_stays"] / 5).round()).tolist()
    assert flow["n_excluded"][1:4].tolist() == (-np.diff(flow["n_stays"][:4])).tolist()
    assert flow[["n_without_value", "n_patients_with_exclusion"]].isna().all(axis=None)
    assert form["row_accounting"].query("status == 'excluded'")["n_rows"].isna().item()
    drawn = specification(flow_figure(Release(form.get)).chart)["datasets"].values()
    texts = [row["text"] for rows in drawn for row in rows if "text" in row]
    assert {"Adults", "Excluded: under 10 patients", f"Excluded: {flow['n_excluded'][1]:.0f} stays"} <= set(texts)


def test_bounds_order_and_unusable_values(tmp_path):
    stays = """
        id,person,admitted,died,age,lactate,score
        child,1,2019-01-01,0,17,2,1
        adult_now,1,2020-01-01,0,18,2,1
        again,1,2021-01-01,0,19,2,1
        under,2,2020-01-01,0,<18,2,1
        old,3,2020-01-01,0,90+,2,1
        typo,4,2020-01-01,0,sixty,2,1
        no_lactate,5,2020-01-01,0,50,,1
        second_chance,5,2020-06-01,0,50,2,1
        undated,6,,0,50,2,1
        dated,6,2020-01-01,0,50,<4,2.0
        high,7,2020-01-01,0,50,4,1
        other_score,8,2020-01-01,0,50,2,3
    """
    cohort = [
        {"name": "Adults", "variable": "age", "at_least": 18, "below": 90},
        {"name": "First", "first_stay": True},
        {"name": "Low lactate", "variable": "lactate", "below": 4},
        {"name": "Score", "variable": "score", "in": [1, 2]},
        {"name": "Listed", "column": "id", "in": ["DATED", "high", "mistyped"]},
    ]
    study = write_study(
        tmp_path,
        stays,
        stays=KEYS["stays"],
        markers={"lactate": PLAIN_MARKERS["lactate"]},
        covariates={"age": {"column": "age"}},
        comparators={"score": {"column": "score", "direction": "high_is_bad"}},
        cohort=cohort,
        gates={"min_unusable_count": 1},
    )
    with staged(study) as database:
        assert set(database.query("from stays")["stay_id"]) == {"dated"}
        flow = database.query("select n_excluded, n_without_value from cohort_flow order by step")
        assert flow.to_numpy().tolist() == [[0, 0], [4, 1], [3, 1], [2, 1], [1, 0], [1, 0]]
        assert database.query("from int_listed_values").to_numpy().tolist() == [["cohort.Listed", 1]]
        # A criterion does not hide the fault through which it lost a stay.
        assert database.query("select stay_id, reason from input_issues").to_numpy().tolist() == [
            ["typo", "unreadable"]
        ]
        assert "age" in str(run_check(INPUT_GATE, "values_are_usable", database).error)


@pytest.mark.slow
def test_the_manuals_model_as_a_criterion(tmp_path):
    readings = "id,hours,lactate\na,1,2\na,5,3\nb,1,3\nb,5,2\nc,1,2\nc,30,3\n"
    study = write_study(
        tmp_path,
        "id,died\na,0\nb,0\nc,1\n",
        readings,
        measurements={"hours": "hours"},
        markers={"lactate": {"codes": ["lactate"], "unit": "mmol/L"}},
    )
    write_files("cohort.md", tmp_path)
    with staged(study) as database:
        assert database.query("from stays")["stay_id"].tolist() == ["a"]


def test_criteria_on_blanks_and_on_a_column_of_ages(tmp_path):
    stays = "id,died,gcs,dnr,age\na,0,15,no,9\nb,0,15,,10 years\nc,0,15,NA,11\nd,0,15,yes,12\ne,0,15,no,-1\n"
    cohort = [{"name": "No DNR", "column": "dnr", "in": ["no", ""]}, {"name": "Young", "column": "age", "below": 18}]
    keys = {"markers": {"gcs": {"column": "gcs"}}, "cohort": cohort, "gates": {"min_unusable_count": 1}}
    with staged(write_study(tmp_path, stays, **keys)) as database:
        assert set(database.query("from stays")["stay_id"]) == {"a", "b", "c"}
        assert database.query("from int_listed_values").empty
        assert "`stays.missing`" in str(run_check(INPUT_GATE, "values_are_usable", database).error)
