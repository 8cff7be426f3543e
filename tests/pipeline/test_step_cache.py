"""What a run computes again, and that its release equals that of a run from nothing."""

import shutil
import stat
from functools import partial

import pytest

import sepsimart
from sepsimart.orchestration.definitions.refresh import refresh
from sepsimart.orchestration.releases import step_cache
from sepsimart.orchestration.releases.step_cache import StepCache
from sepsimart.python_assets.analyses.design.steps import draw_folds
from sepsimart.python_assets.inputs.landing.digest import study_digest
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.workspace import CACHE
from tests.support.studies import plain_stays, step_of, write_study
from tests.support.warehouses import assert_same_tables


@pytest.fixture
def every_file_is_kept(monkeypatch):
    monkeypatch.setattr("sepsimart.python_assets.inputs.reading.text_copy.MIN_BYTES", 0)


@pytest.mark.slow
@pytest.mark.usefixtures("every_file_is_kept")
def test_a_label_repeats_no_step_and_a_later_analysis_no_fit(published, quick_study, tmp_path):
    out = published[1]
    assert refresh(quick_study(labels={"lactate": "Blood lactate"}), out).cache.computed == set()
    assert not any(file.stat().st_mode & stat.S_IRWXO for file in (out / CACHE).rglob("*"))
    study, whole = quick_study(analyses=["index", "robustness"]), shutil.copytree(out, tmp_path / "whole")
    [copy] = (out / CACHE / "files").iterdir()
    parsed_at = copy.stat().st_mtime_ns
    computed = refresh(study, out).cache.computed
    assert {"robustness_variants", "metrics"} <= computed
    assert not {"folds", "marker_weights"} & computed
    assert {"folds", "marker_weights"} <= refresh(study, whole, force=True).cache.computed
    assert_same_tables(whole, out)
    assert copy.stat().st_mtime_ns == parsed_at < (whole / copy.relative_to(out)).stat().st_mtime_ns


@pytest.mark.slow
@pytest.mark.usefixtures("every_file_is_kept")
def test_a_new_scenario_refits_neither_the_study_nor_another_scenario(published, quick_study):
    out, scenarios = published[1], {"no sodium": {"markers": {"sodium": None}}}
    sepsimart.run(quick_study(scenarios=scenarios), out)
    said = []
    refresh(quick_study(scenarios=scenarios | {"no gcs": {"markers": {"gcs": None}}}), out, said.append)
    assert [line for line in said if line.endswith("fitting bei")] == ["Scenario 'no gcs': fitting bei"]


@pytest.fixture
def draw_again(demo_build, tmp_path):
    """Draws the demo's folds into a cache. draw_again() then says whether they came from there."""
    step, cache = step_of(demo_build.study, draw_folds), StepCache(tmp_path / "ca[c]he's")
    folds = demo_build.query("from folds order by all")

    def draw(**changes):
        database = type(demo_build)(demo_build.study.model_copy(update=changes), demo_build.connection, tmp_path)
        database.connection.execute("delete from folds; delete from splits")
        is_kept = cache.run(step, database, partial(database.run, step))
        assert database.query("from folds order by all").equals(folds) or not is_kept
        return is_kept

    assert (draw(), draw()) == (False, True)
    return draw


@pytest.mark.parametrize(
    "change",
    [
        "update marker_values set value = value * (1 + 1e-15) where stay_id = (select min(stay_id) from stays)",
        "update stays set outcome = 1 - outcome where stay_id in (select min(stay_id) from stays group by outcome)",
        "delete from covariate_values where stay_id = (select min(stay_id) from stays)",
    ],
)
def test_any_change_of_the_rows_repeats_a_step(draw_again, demo_build, change):
    demo_build.connection.execute(change)
    assert not draw_again()


def test_only_a_setting_that_it_can_read_repeats_a_step(draw_again, demo_build):
    validation = demo_build.study.validation
    assert draw_again(subgroups=[], labels={"gcs": "Coma"}, validation=validation.model_copy(update={"bootstrap": 77}))
    assert not draw_again(validation=validation.model_copy(update={"seed": 77}))
    with pytest.raises(AttributeError):
        _ = step_of(demo_build.study, draw_folds).view_of(demo_build.study).validation.bootstrap


@pytest.mark.parametrize("digest", ["code_digest", "version"])
def test_other_code_repeats_a_step(draw_again, monkeypatch, digest):
    monkeypatch.setattr(step_cache, digest, lambda *library: "of a later version")
    monkeypatch.setattr(step_cache, "software_version", step_cache.software_version.__wrapped__)
    assert not draw_again()


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(file.read_bytes()[:100]),
        lambda file: file.unlink(),
        lambda file: file.with_name("digest.txt").unlink(),
        lambda file: shutil.rmtree(file.parents[1]),
    ],
)
def test_a_damaged_cache_is_made_again(draw_again, tmp_path, damage):
    damage(next(tmp_path.rglob("folds.parquet")))
    assert (draw_again(), draw_again()) == (False, True)


def test_a_holdout_that_is_written_out_is_a_change(tmp_path):
    write = partial(write_study, tmp_path, plain_stays(), analyses=["models"])
    unnamed = load_study(write())
    named = load_study(write(validation={"holdout": unnamed.validation.holdout}))
    assert unnamed.model_dump() == named.model_dump()
    assert study_digest(unnamed) != study_digest(named)
