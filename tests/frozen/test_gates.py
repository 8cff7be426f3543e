"""The input gate under a frozen model."""

from dataclasses import replace

import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.study_file import load_study
from tests.frozen.hospital import MARKERS, frozen_study, stays
from tests.support.gates import run_check
from tests.support.studies import staged

KEYS = {
    "markers": {name: MARKERS[name] for name in ("urea", "sbp")} | {"gcs": {"codes": ["GCS", "GCS total"]}},
    "measurements": {"code": "code", "value": "value", "hours": "hours"},
}


@pytest.fixture(scope="module")
def poor_export(tmp_path_factory):
    """40 stays with three markers of seven, few deaths, a code that never occurs, BUN as urea, and sex as 1 or 2."""
    table = stays(40, seed=2, event_rate=0.15).eval("urea = urea * 2.801")
    table["sex"] = table["sex"].map({"M": 1, "F": 2})
    readings = table[["id"]].assign(code="GCS", value=15, hours=1)
    with staged(frozen_study(tmp_path_factory.mktemp("export"), table, readings, **KEYS)) as build:
        yield build


@pytest.fixture
def build(poor_export):
    poor_export.connection.begin()
    yield replace(poor_export)
    poor_export.connection.rollback()


def test_what_blocks_and_what_is_only_reported(build):
    verdict = INPUT_GATE.run(build)
    failed = verdict.rows[~verdict.rows["passed"]]
    assert dict(zip(failed["name"], failed["blocking"], strict=True)) == {
        "codes_occur": False,
        "enough_events": False,
        "index_coverage": True,
        "units_match_training": True,
        "levels_match_training": True,
    }
    assert "100% of the values of sex are unusable" in str(verdict.error)
    assert "`covariates.sex.levels`" in str(verdict.error)
    assert "Map more of the model's markers (ferritin 0%, lactate 0%" in str(verdict.error)
    assert "nearest fit is `markers.urea.unit: mg/dL BUN`" in str(verdict.error)


@pytest.mark.parametrize(("n_stays", "blocks"), [(29, False), (30, True)])
def test_coverage_and_units_block_from_30_stays(build, n_stays, blocks):
    for table in ("stays", "int_stays", "int_analysis_sets"):
        build.connection.execute(f"delete from {table} where stay_id >= 'synthetic-{n_stays:04d}'")
    problems = INPUT_GATE.run(build).problems
    assert ("index_coverage" in problems, "units_match_training" in problems) == (blocks, blocks)


def test_a_confirmed_unit_passes_and_is_recorded(build, tmp_path):
    build.study = load_study(frozen_study(tmp_path, None, "id\n", **KEYS, gates={"confirmed_units": "urea"}))
    verdict = run_check(INPUT_GATE, "units_match_training", build)
    assert verdict.error is None
    urea = verdict.rows.set_index("subject").loc["urea"]
    assert (urea["observed"], urea["limit_changed"]) == (pytest.approx(2.801), True)


@pytest.mark.parametrize(("n_unknown", "rare_share", "blocks"), [(9, 0, False), (10, 0, True), (16, 0.2, False)])
def test_a_few_unknown_levels_pass_and_so_do_as_many_as_training_had(build, n_unknown, rare_share, blocks):
    build.connection.execute(
        f"update covariate_values set level = 'f' where covariate = 'sex' and stay_id >= 'synthetic-{n_unknown:04d}'"
    )
    build.study = build.study.model_copy(deep=True)
    covariates = build.study.frozen.covariates
    covariates["sex"] = covariates["sex"].model_copy(update={"rare_share": rare_share})
    assert bool(run_check(INPUT_GATE, "levels_match_training", build).error) == blocks
