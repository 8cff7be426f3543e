"""`sepsimart compare`: what differs, and which stays may be paired."""

import json
import shutil
from io import StringIO

import pandas as pd
import pytest

from sepsimart.orchestration.releases.comparing import OTHER_FOLDS
from sepsimart.python_assets.stats.delong import delong_test
from tests.dashboard.releases import altered
from tests.support.commands import sepsimart

WITH_IDS = ("stays", "predictions", "folds", "marker_values", "covariate_values", "comparator_values")
VALUES = ("marker_values", "covariate_values", "comparator_values")
# The index gets the shaped index's scores, so that the demo's own test of the two is the right value.
SWAPPED = (
    "delete from predictions where scorer = 'bei'",
    "insert into predictions select * replace ('bei' as scorer) from predictions where scorer = 'bei_shaped'",
)
NO_IDS = "update release set has_stay_ids = false"
OTHER_VALUES = [f"update {table} set value = value + hash(stay_id, value) % 97 + 0.5" for table in VALUES]


def with_ids(new_id):
    return [f"update {table} set stay_id = {new_id}" for table in WITH_IDS]


def settings(**keys):
    return f"update release set settings = json_merge_patch(settings, '{json.dumps(keys)}')"


def differences(*folders):
    finished = sepsimart("compare", *folders, "--format", "csv")
    assert finished.status == 0, finished.err
    return pd.read_csv(StringIO(finished.out)).query("metric == 'auroc_difference'").set_index("scorer")


@pytest.mark.parametrize("changes", [[], [NO_IDS, *with_ids("md5(stay_id)")]], ids=["by id", "by values"])
def test_the_paired_test_is_that_of_the_warehouse(demo, demo_out, tmp_path, changes):
    found = differences(demo_out, altered(demo_out, tmp_path, *SWAPPED, *changes)).loc["bei"]
    expected = demo.sql(
        "from comparisons where scorer_a = 'bei' and scorer_b = 'bei_shaped' and validation = 'cv'"
    ).iloc[0]
    assert list(found[["estimate", "ci_low", "p_value", "n_stays"]]) == pytest.approx(
        [-expected["auroc_difference"], -expected["ci_high"], expected["p_value"], expected["n_stays"]], abs=1e-9
    )
    assert pd.isna(found["note"])


def test_repeated_patients_are_clustered_if_either_side_knows_them(demo, demo_out, tmp_path):
    people = "update stays set patient_id = hash(stay_id) % 30"
    found = differences(demo_out, altered(demo_out, tmp_path, *SWAPPED, people)).loc["bei"]
    rows = demo.sql(
        """
        select max(risk_score) filter (scorer = 'bei_shaped'), max(risk_score) filter (scorer = 'bei'), outcome,
            (hash(stay_id) % 30)::int, weight
        from predictions join stays using (stay_id)
        where validation = 'cv' and repetition = 1 and scorer in ('bei', 'bei_shaped') group by stay_id, outcome, weight
        """
    )
    a, b, outcome, patients, weights = (column.to_numpy() for _, column in rows.items())
    assert found["p_value"] == pytest.approx(delong_test(a, b, outcome, patients, weights).p_value, abs=1e-9)
    assert found["p_value"] != pytest.approx(delong_test(a, b, outcome, None, weights).p_value, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (OTHER_VALUES, "no stay is shown to be in both"),
        ([*OTHER_VALUES, NO_IDS], "no stay is shown to be in both"),
        ([*(f"delete from {t}" for t in VALUES), "update release set input_digest = 'x'"], "no stay is shown"),
        (["update stays set outcome = 0 where hash(stay_id) % 2 = 0 and outcome = 1"], "have another outcome, so"),
        (
            [
                settings(outcome={"horizon_days": 7}),
                "update stays set outcome = 0 where stay_id = (select min(stay_id) from stays where outcome = 1)",
            ],
            "1 have another outcome, so",
        ),
    ],
    ids=["ids coincide", "row numbers coincide", "no value to go by", "another outcome", "another horizon"],
)
def test_what_is_never_paired(demo_out, tmp_path, changes, said):
    [row] = differences(demo_out, altered(demo_out, tmp_path, *changes)).to_dict("records")
    assert (pd.isna(row["p_value"]), said in row["note"]) == (True, True)


def test_a_corrected_outcome_is_left_out_and_other_folds_are_not_tested(demo_out, tmp_path):
    stay = "(select min(stay_id) from folds)"
    changes = (f"update stays set outcome = 1 - outcome where stay_id = {stay}", "update folds set fold = 1")
    found = differences(demo_out, altered(demo_out, tmp_path, *SWAPPED, *changes))
    assert found["n_stays"]["bei"] == differences(demo_out, demo_out)["n_stays"]["bei"] - 1
    assert (found["note"]["bei"], pd.isna(found["note"]["marker:sofa"])) == (OTHER_FOLDS, True)
    assert found.loc["bei", ["ci_low", "ci_high", "p_value", "p_holm"]].isna().all()
    assert (found["estimate"]["bei"] != 0, found["p_value"]["marker:sofa"]) == (True, 1)


def test_the_screen_names_what_differs_and_no_patient(demo, demo_out, tmp_path):
    ids = list(demo.sql("from stays")["stay_id"])
    criteria = [[{"name": "Consented", "column": "id", "among": listed}] for listed in (ids, ids[1:])]
    first = altered(demo_out, tmp_path / "a", settings(cohort=criteria[0], labels={"bei": "Energy"}))
    second = altered(
        demo_out, tmp_path / "b", settings(cohort=criteria[1], markers={"lactate": None}, validation={"seed": 1})
    )
    screen = " ".join(sepsimart("compare", first, second).out.split())
    for line in ("markers.lactate yes no", "validation.seed 42 1", f"cohort.Consented.among {len(ids)} listed"):
        assert line in screen
    assert f"{len(ids)} stays are in both" in screen
    assert ("Energy cv" in screen, " bei cv" in screen) == (True, False)
    assert [stay for stay in ids if stay in screen] == []


def test_a_kept_release_of_an_older_format(demo_out, tmp_path):
    older = ("update release set format_version = 2", "drop table scenarios", settings(cohort=None, robustness=None))
    (tmp_path / "releases").mkdir()
    shutil.move(altered(demo_out, tmp_path, *older) / "warehouse.duckdb", tmp_path / "releases" / "r1.duckdb")
    assert "No recorded setting differs." in sepsimart("compare", f"{tmp_path}@r1", demo_out).out
    rows = json.loads(sepsimart("compare", f"{tmp_path}@r1", demo_out, "--format", "json").out)
    assert {row["p_value"] for row in rows if row["metric"] == "auroc_difference"} == {1}
    missing = sepsimart("compare", f"{tmp_path}@r2", demo_out)
    assert (missing.status, "keeps no release 'r2'" in missing.err) == (2, True)
