"""Codes for "not measured" in a numeric covariate, and the default ranges of age, weight and height."""

import numpy as np
import pytest

from sepsimart.expectations.covariate_checks import far_out_codes
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.study.covariate_ranges import default_range, measure_and_unit
from sepsimart.python_assets.study_file import load_study
from tests.support.gates import run_check
from tests.support.studies import plain_stays, staged, write_study


def honest(seed, n):
    rng = np.random.default_rng(seed)
    return {
        "age": rng.integers(18, 100, n),
        "bmi": rng.normal(27, 5, n).round(1),
        "days": rng.lognormal(1.5, 1, n).round(),
        "charlson": rng.poisson(1.5, n),
        "dose": rng.choice([0, 0, 0, 100, 200, 1000], n),
        "fluids": rng.choice([0, 1], n) * rng.integers(1, 12, n) * 500,
        "rass": rng.integers(-5, 5, n),
        "balance": rng.normal(500, 1500, n).round(),
        "year": rng.integers(2010, 2020, n),
        "binary": rng.integers(0, 2, n),
        "spo2": np.minimum(rng.normal(96, 4, n).round(), 100),
    }


@pytest.mark.parametrize("n", [40, 300, 5000])
def test_real_values_are_no_codes(n):
    found = {
        (name, seed): far_out_codes(values.astype(float))
        for seed in range(10)
        for name, values in honest(seed, n).items()
    }
    assert {key: codes for key, codes in found.items() if codes} == {}


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("age", [-1, 300, 9999999]),
        ("age", [888, 999]),
        ("bmi", [300]),
        ("bmi", [-1]),
        ("bmi", [99]),
        ("bmi", [-99.9, 999.99]),
        ("days", [999]),
        ("days", [-1]),
        ("charlson", [99]),
        ("dose", [9999]),
        ("binary", [9]),
        ("rass", [-99]),
        ("year", [0]),
    ],
)
@pytest.mark.parametrize("repeats", [3, 40])
def test_codes_are_found(name, codes, repeats):
    values = np.concatenate([honest(0, 300)[name], np.repeat(codes, repeats)]).astype(float)
    assert far_out_codes(values) == codes


@pytest.mark.parametrize(
    ("name", "column", "unit", "inside", "outside"),
    [
        ("age", "Age", None, 0, 300),
        ("age", "AgeInDays", None, 3000, -1),
        ("age_months", "x", None, 200, 9999),
        ("alter", "x", "weeks", 900, 9999),
        ("weight", "wt", None, 450, 999),
        ("weight", "weight_g", None, 3200, 0),
        ("height", "ht", None, 1.8, 300),
        ("height_in_cm", "x", None, 180, 1.8),
    ],
)
def test_default_ranges(name, column, unit, inside, outside):
    low, high = default_range(*measure_and_unit(name, column, unit))
    assert low <= inside <= high
    assert not low <= outside <= high


@pytest.mark.parametrize("name", ["gestational_age", "weight_change", "age_z", "stage"])
def test_other_covariates_have_no_default_range(name):
    assert default_range(*measure_and_unit(name, name, None)) is None


def test_the_gate_asks_and_its_advice_works(tmp_path):
    stays = plain_stays().assign(bmi=[999] * 4 + [20 + n / 5 for n in range(76)], age=np.arange(80) * 1.6)
    covariates = {"bmi": {"column": "bmi"}, "age": {"column": "age"}}
    covariates |= {"bmi_declared": {"column": "bmi", "missing": [999]}, "months": {"column": "age", "unit": "months"}}
    with staged(write_study(tmp_path, stays, covariates=covariates)) as database:
        codes, ages = (
            run_check(INPUT_GATE, name, database) for name in ("covariates_hold_no_codes", "ages_are_in_years")
        )
        assert codes.rows.query("not passed")["subject"].tolist() == ["bmi"]
        assert "bmi at 999 (first in row 2)" in str(codes.error)
        assert ages.rows["subject"].tolist() == ["age"]
        assert "`covariates.age.unit`" in str(ages.error)
        assert len(database.query("from covariate_values where covariate = 'months'")) == 80
        real = load_study(write_study(tmp_path, stays, covariates={"bmi": {"column": "bmi", "range": [10, 999]}}))
        assert "covariates_hold_no_codes" not in [check.name for check in INPUT_GATE.checks_for(real)]
