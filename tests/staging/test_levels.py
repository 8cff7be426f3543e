"""`covariates.NAME.levels`, in a study that fits."""

import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study_file import load_study
from tests.support.gates import run_check
from tests.support.studies import plain_stays, staged, write_study


def study_with(folder, table=None, **covariates):
    mapped = {name: {"column": name, "type": "category"} | keys for name, keys in covariates.items()}
    return write_study(folder, plain_stays(5) if table is None else table, covariates=mapped)


def test_each_spelling_becomes_its_level_and_any_other_is_unusable(tmp_path):
    sex = ["1", "1.0", " m ", "MALE", "2", "female", "9", ""] + ["3"] * 12
    table = plain_stays(20).assign(sex=sex, ward=["1", "2", "NA", "0"] * 5)
    study = study_with(
        tmp_path,
        table,
        sex={"levels": {"Male": [1, "M"], "female": 2}, "missing": 9},
        ward={"levels": {0: [1], 1: [2], "o'ther": ["NA"]}},
    )
    with staged(study) as build:
        levels = build.query("from covariate_values order by stay_id").groupby("covariate")["level"].agg(list)
        assert levels["sex"] == ["male"] * 4 + ["female"] * 2
        assert levels["ward"] == ["0", "1", "o'ther", "0"] * 5
        assert build.read("input_issues")["reason"].tolist() == ["unknown_level"] * 12
        assert "under `covariates.sex.levels`" in str(run_check(INPUT_GATE, "values_are_usable", build).error)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"levels": {"a": [1]}, "type": "number"}, "needs `type: category`"),
        ({"levels": {"a": ["x"], "b": ["X"]}}, "'x' is listed twice"),
        ({"levels": {"a": ["9"]}, "missing": ["9"]}, "'9' is listed twice"),
    ],
)
def test_unclear_levels_are_refused(tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        load_study(study_with(tmp_path, sex=keys))
