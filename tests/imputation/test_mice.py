import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from sepsimart.python_assets.imputation.diagnostics import chain_trace, imputation_summary, r_hat
from sepsimart.python_assets.imputation.imputer import Imputer
from sepsimart.python_assets.imputation.matching import match
from sepsimart.python_assets.imputation.mice import fit_mice


def synthetic_stays(n, seed):
    """The whole values, and the same with gaps. Lactate goes missing where age is high."""
    rng = np.random.default_rng(seed)
    illness = rng.normal(size=n)
    whole = pd.DataFrame(
        {
            "age": 60 + 10 * illness + rng.normal(0, 5, n),
            "lactate": 5 + illness + rng.normal(0, 0.5, n),
            "crp": np.exp(4 + 0.5 * illness + rng.normal(0, 0.4, n)),
            "ward": np.array(["b", "c", "a"], dtype=object)[np.digitize(illness + rng.normal(0, 0.3, n), [-0.5, 0.5])],
        }
    )
    gaps = pd.DataFrame(rng.random((n, 4)) < 0.25, columns=whole.columns)
    return whole, whole.mask(gaps.assign(age=False, lactate=rng.random(n) < np.where(whole["age"] > 60, 0.7, 0.1)))


@pytest.fixture(scope="module")
def mice():
    return fit_mice(synthetic_stays(1500, 1)[1], 7, n_imputations=5, n_iterations=10)


@pytest.mark.parametrize("is_new", [False, True])
def test_imputation_undoes_selective_missingness(mice, is_new):
    whole, gappy = synthetic_stays(1500, 2 if is_new else 1)
    filled = pd.concat([mice.imputers[k].impute(gappy) if is_new else mice.completed(k) for k in range(5)])
    assert whole["lactate"].mean() - gappy["lactate"].mean() > 0.25
    assert filled["lactate"].mean() == pytest.approx(whole["lactate"].mean(), abs=0.06)
    assert filled["lactate"].std() == pytest.approx(whole["lactate"].std(), rel=0.06)
    assert filled["lactate"].corr(filled["age"]) == pytest.approx(whole["lactate"].corr(whole["age"]), abs=0.04)
    assert (mice.imputers[0].impute(gappy)["ward"] == whole["ward"])[gappy["ward"].isna()].mean() > 0.55


def test_observed_values_stay_and_imputed_ones_lie_within_trainings_range(mice):
    new = synthetic_stays(200, 3)[1]
    filled = mice.imputers[0].impute(new)
    assert filled.notna().all(axis=None)
    assert_frame_equal(filled.mask(new.isna()), new)
    assert filled["crp"][new["crp"].isna()].between(*mice.training["crp"].agg(["min", "max"])).all()
    assert not filled.equals(mice.imputers[1].impute(new))


def test_a_stay_is_imputed_the_same_alone_in_a_batch_and_after_json(mice):
    new = synthetic_stays(40, 4)[1]
    new.loc[::3, "age"] = np.nan
    new.loc[::7, "ward"] = "never seen"
    restored = Imputer.from_data(json.loads(json.dumps(mice.imputers[2].to_data(), allow_nan=False)))
    batch = mice.imputers[2].impute(new)
    assert_frame_equal(pd.concat([restored.impute(new.iloc[[row]]) for row in range(40)]), batch, check_exact=True)
    assert batch.notna().all(axis=None)
    assert (batch.loc[::7, "ward"] == "never seen").all()
    assert restored.impute(new.iloc[:0]).empty


def test_the_fit_follows_the_seed_and_not_the_row_order():
    gappy = synthetic_stays(150, 5)[1]
    first, shuffled, reseeded = (
        fit_mice(frame, seed, n_imputations=2, n_iterations=3)
        for frame, seed in [(gappy, 1), (gappy.sample(frac=1, random_state=0), 1), (gappy, 2)]
    )
    assert first.imputers[1].to_data() == shuffled.imputers[1].to_data()
    assert_frame_equal(first.completed(1), shuffled.completed(1).sort_index())
    assert not first.completed(1).equals(reseeded.completed(1))


def test_saved_donors_keep_a_bent_relation_and_the_share_of_a_rare_flag():
    rng = np.random.default_rng(0)
    age = rng.normal(size=3000)
    whole = pd.DataFrame({"age": age, "crp": np.exp(age + rng.normal(0, 0.3, 3000)), "flag": rng.random(3000) < 0.02})
    imputer = fit_mice(whole.astype(float), 1, n_imputations=1, n_iterations=3).imputers[0]
    filled = imputer.impute(whole.assign(crp=np.nan, flag=np.nan))
    assert np.log(filled["crp"]).corr(filled["age"]) == pytest.approx(np.log(whole["crp"]).corr(whole["age"]), abs=0.02)
    assert set(filled["flag"]) == {0, 1}
    assert filled["flag"].mean() == pytest.approx(whole["flag"].mean(), abs=0.007)


def test_the_chains_are_the_same_whichever_donors_the_imputers_keep():
    gappy = synthetic_stays(200, 8)[1]
    saved, measured = (
        fit_mice(gappy, 1, keep_measured=keep, n_imputations=2, n_iterations=2) for keep in (False, True)
    )
    assert_frame_equal(saved.completed(1), measured.completed(1), check_exact=True)
    assert measured.imputers[0].impute(gappy)["crp"].isin(gappy["crp"]).all()
    assert not saved.imputers[0].impute(gappy)["crp"][gappy["crp"].isna()].isin(gappy["crp"]).any()


def test_what_under_ten_patients_have_is_not_learned():
    gappy, rows = synthetic_stays(200, 9)[1], np.arange(200)
    # The first thirty stays are of three patients.
    gappy = gappy.assign(
        ward=gappy["ward"].mask(rows < 30, "rare ward"),
        few=np.where(rows < 30, rows, np.nan),
        spike=np.where(rows < 30, 7.3, 0),
    )
    mice = fit_mice(gappy, 1, patients=np.where(rows < 30, rows % 3, rows), n_imputations=1, n_iterations=1)
    assert [variable.name for variable in mice.variables] == ["age", "lactate", "crp", "ward"]
    assert "rare ward" not in json.dumps(mice.imputers[0].to_data())
    assert (mice.completed(0)["ward"][:30] == "rare ward").all()
    assert imputation_summary(mice).set_index("variable").loc["few", "note"] == "too rare, so not imputed"


def test_constant_collinear_and_empty_columns():
    gappy = synthetic_stays(80, 6)[1]
    gappy = gappy.assign(
        twice=2 * gappy["age"].mask(gappy.index < 10),
        months=12 * gappy["age"],
        constant=np.where(gappy.index % 2, 0.1, np.nan),
        site=np.where(gappy.index % 2, "x", None),
        once=np.where(gappy.index == 0, 3.0, np.nan),
        empty=np.nan,
    )
    mice = fit_mice(gappy, 1, keep_measured=True, n_imputations=2, n_iterations=4)
    for filled in mice.completed(0), mice.imputers[0].impute(gappy):
        assert filled.columns[filled.isna().any()].tolist() == ["empty"]
        assert filled[["constant", "site", "once"]].drop_duplicates().to_numpy().tolist() == [[0.1, "x", 3.0]]
        assert filled["twice"].corr(filled["age"]) > 0.98
    saved = fit_mice(gappy, 1, n_imputations=1, n_iterations=4).imputers[0].impute(gappy)
    assert saved.columns[saved.isna().any()].tolist() == ["once", "empty"]
    assert saved[["constant", "site"]].drop_duplicates().to_numpy().tolist() == [[0.1, "x"]]
    assert imputation_summary(mice).set_index("variable").loc["empty", "note"] == "never observed, so not imputed"
    assert fit_mice(gappy[["empty"]], 1).imputers[0].impute(gappy).equals(gappy)


def test_matching_draws_from_the_five_nearest():
    rng = np.random.default_rng(0)
    donors, recipients = rng.normal(size=(2, 30)), np.repeat(rng.normal(0, 2, (2, 20)), 100, axis=1)
    chosen = match(donors, recipients, rng).reshape(2, 20, 100)
    for chain, recipient in np.ndindex(2, 20):
        nearest = np.argsort(np.abs(donors[chain] - recipients[chain, 100 * recipient]))[:5]
        assert set(chosen[chain, recipient]) == set(nearest)


def test_donors_who_tie_all_get_their_turn():
    frame = pd.DataFrame({"sex": ["f", "m"] * 200, "value": np.r_[np.arange(200.0), np.full(200, np.nan)]})
    assert fit_mice(frame, 1, n_imputations=1, n_iterations=2).completed(0)["value"][200:].nunique() > 100


def test_diagnostics(mice):
    trace = chain_trace(mice).set_index(["variable", "imputation", "iteration"])
    imputed = mice.completed(3)["crp"][mice.training["crp"].isna()]
    assert len(trace) == 3 * 5 * 10
    assert trace.loc[("crp", 4, 10)].tolist() == pytest.approx([imputed.mean(), imputed.std()])
    summary = imputation_summary(mice).set_index("variable")
    assert summary.loc["crp", "n_imputed"] == len(imputed)
    assert summary["r_hat"].drop("age").between(0.85, 1.3).all()
    # Within-chain variance 2 and variance of the means 50, over two iterations.
    assert r_hat(np.array([[9.0, 9, 0, 2], [9, 9, 10, 12]])) == pytest.approx(np.sqrt(0.5 + 25))


def test_batches_of_chains_differ_and_are_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr("sepsimart.python_assets.imputation.mice.CELLS_AT_ONCE", 1)
    runs = []
    for n_threads in (1, 3):
        monkeypatch.setattr("sepsimart.python_assets.threads.cpu_count", lambda n=n_threads: n)
        runs.append(fit_mice(synthetic_stays(300, 1)[1], 7, n_imputations=4, n_iterations=3).imputed)
    assert np.array_equal(*runs)
    assert len(np.unique(runs[0], axis=0)) == 4
