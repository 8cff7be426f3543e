"""Somebody who knows who was admitted each night subtracts the shareable exports of every two nights."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tests.sharing.cohorts import patients, publish, share
from tests.support.commands import sepsimart

CELLS = {"sample_accounting": "analysis_set", "outcome_by_tier": "energy_tier", "tipping_taxonomy": "marker"}


def exported(out, stays, release_id, *, history):
    publish(out, stays, release_id, history=history)
    assert sepsimart("export", out / "public", "--shareable", "--format", "csv", "--out", out).status == 0
    return {name: pd.read_csv(out / "public" / f"{name}.csv") for name in ("release", *CELLS)}


def counts_in(form):
    tables = {name: form[name].set_index(key)[["n_stays", "n_events"]].stack() for name, key in CELLS.items()}
    return pd.concat(tables).rename_axis(["table", "group", "column"])


@pytest.mark.parametrize("get_form", [share, pytest.param(exported, marks=pytest.mark.slow)])
def test_no_two_nights_tell_a_patients_outcome_or_stratum(tmp_path, get_form):
    sizes = 150 + np.cumsum(np.random.default_rng(13).integers(0, 16, 30))
    assert {0, 1, 15} <= set(np.diff(sizes))
    everyone, nights = patients(sizes[-1]), []
    for night, size in enumerate(sizes):
        form = get_form(tmp_path, everyone[:size], f"r{night}", history=[f"r{n}" for n in range(night)])
        described = int(form["release"]["release_id"][0].removeprefix("r"))
        assert size - sizes[described] < 10
        nights.append((sizes[described], counts_in(form)))

    for (size, before), (later_size, after) in combinations(nights, 2):
        n_added, change = later_size - size, (after - before).dropna()
        if not n_added:
            assert before.equals(after)
            continue
        # The size of the whole cohort tells nothing of a patient.
        change = change[~(change.index.isin(["sample_accounting"], "table") & change.index.isin(["n_stays"], "column"))]
        assert len(change) > 8
        doubt = 4 if (pd.concat([before, after]) % 5 == 0).all() else 0
        is_true_of_all, is_true_of_none = change - doubt >= n_added, change + doubt <= 0
        assert not (is_true_of_all | is_true_of_none).any(), f"{n_added} patients are exposed"
        assert n_added >= 10
