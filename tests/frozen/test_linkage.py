"""Which stays of a later cohort are those of an earlier one."""

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.scorers.frozen.linkage import link
from sepsimart.python_assets.scorers.frozen.recognition import recognise
from tests.frozen.hospital import MARKERS, stays

RICH, POOR = [*MARKERS, "age"], ["lactate", "gcs", "sodium"]
NONE = -1


def prints(table, columns=RICH, *, ids=True):
    """Fingerprints, with whole numbers in place of digests."""
    values = (table[columns] * 10).round().add_prefix("value:")
    stay = table["id"].str[-4:].astype(float) if ids else np.nan
    return values.assign(stay=stay, outcome=table["died"].astype(float)).reset_index(drop=True)


def with_late_results(table, columns):
    """Every fourth stay has another value of these markers, and every outcome has changed."""
    later, other = table.assign(died=1 - table["died"]), stays(len(table), seed=99)
    later.loc[::4, columns] = other.loc[::4, columns]
    return later


@pytest.mark.parametrize("columns", [RICH, POOR, ["gcs"]], ids=len)
def test_ids_link_only_within_a_hospital(columns):
    home, elsewhere = stays(300, seed=1), stays(400, seed=2)
    grown = pd.concat([with_late_results(home, ["lactate"]), elsewhere[300:]])
    assert link(prints(home, columns), prints(grown, columns)).tolist() == [*range(300), *[NONE] * 100]
    assert set(link(prints(home, columns), prints(elsewhere, columns))) == {NONE}


def test_a_few_stays_of_another_hospital_among_the_training_stays():
    home = stays(300, seed=1)
    mixed = pd.concat([home[:280], stays(300, seed=2)[280:]])
    assert link(prints(home), prints(mixed)).tolist() == [*range(280), *[NONE] * 20]


def test_a_single_stay():
    home = stays(300, seed=1)
    assert link(prints(home), prints(home[7:8].assign(lactate=9.9))).tolist() == [7]
    assert link(prints(home), prints(stays(300, seed=2)[7:8])).tolist() == [NONE]


@pytest.mark.parametrize("has_new_ids", [False, True])
def test_without_shared_ids_the_content_links_in_any_order(has_new_ids):
    home = stays(300, seed=1)
    grown = pd.concat([with_late_results(home, ["lactate", "urea"]), stays(3000, seed=2)], ignore_index=True)
    order = np.random.default_rng(0).permutation(len(grown))
    later = prints(grown.iloc[order], ids=False).assign(stay=np.arange(len(grown)) if has_new_ids else np.nan)
    links, truth = link(prints(home, ids=has_new_ids), later), np.where(order < 300, order, NONE)
    assert (links == truth)[(order % 4 > 0) | (order >= 300)].all()
    assert (links == truth)[(order % 4 == 0) & (order < 300)].mean() > 0.7


@pytest.mark.parametrize("columns", [RICH, POOR], ids=len)
def test_without_ids_another_cohort_is_new(columns):
    earlier, later = (prints(stays(300, seed), columns, ids=False) for seed in (1, 2))
    assert set(link(earlier, later)) == {NONE}


def test_stays_that_look_alike_leave_the_new_ones_outcomes():
    home, new = stays(300, seed=1), stays(200, seed=2, event_rate=0.1)
    grown = pd.concat([home, new]).sort_values("died")
    links = link(prints(home, ["gcs"], ids=False), prints(grown, ["gcs"], ids=False))
    left = grown[links == NONE]
    assert left[["gcs", "died"]].value_counts(dropna=False).equals(new[["gcs", "died"]].value_counts(dropna=False))


@pytest.mark.parametrize(
    ("cohort", "is_same_study", "roles"),
    [
        ("grown", False, {0: "training", 100: "holdout", 101: "unused", 102: "pending", 103: "readmission"}),
        ("new alone", True, {103: "readmission"}),
        ("new alone", False, {}),
        ("elsewhere", True, {}),
    ],
)
def test_other_stays_of_a_training_patient(cohort, is_same_study, roles):
    patients = np.r_[0:101, 5, 102, 6, 100.0]
    table = prints(stays(105, seed=1)).assign(patient=patients, stay_id=range(105))
    known = table[:103].assign(role=["training"] * 100 + ["holdout", "pending", "pending"], weight=1.5)
    other = prints(stays(105, seed=2)).assign(patient=patients, stay_id=range(105))
    later = {"grown": table, "new alone": table[103:].reset_index(drop=True), "elsewhere": other}[cohort]
    found = recognise(known, later, is_same_study=is_same_study).set_index("stay_id")
    assert found["role"].drop(range(1, 100), errors="ignore").to_dict() == roles
    assert set(found.index[found["is_external"]]) == {100, 102} & roles.keys()
    assert found["in_sample"].sum() == 100 * (cohort == "grown")
