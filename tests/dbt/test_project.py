"""Our own dbt project: its unit tests, its seeds and its contracts."""

from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS

from sepsimart.orchestration.definitions.dbt_runner import DbtProject, dbt_project
from sepsimart.python_assets.warehouse.tables import PACKAGE


def test_the_unit_tests_pass(demo_build):
    project = dbt_project(demo_build.study)
    # A unit test takes its columns from the model's inputs, which this study does not need.
    project.build([name for name, node in project.tables.items() if "course" in node["fqn"]], demo_build.folder)
    outcomes = project.run(["test", "--select", "test_type:unit"], demo_build.folder)
    assert {outcome.unique_id: outcome.status for outcome in outcomes} == dict.fromkeys(
        project.manifest["unit_tests"], "pass"
    )
    assert len(outcomes) >= 9


def test_a_command_leaves_nothing_that_slows_the_next(demo_build):
    before = list(DEFAULT_BASE_BEHAVIOR_FLAGS)
    dbt_project(demo_build.study).build(["markers"], demo_build.folder)
    assert before == DEFAULT_BASE_BEHAVIOR_FLAGS


def test_no_seed_has_a_character_that_dbt_spark_does_not_escape():
    seeds = list((PACKAGE / "dbt_project" / "seeds").glob("*.csv"))
    assert seeds
    assert [seed.name for seed in seeds if {"'", "\\"} & set(seed.read_text("utf-8"))] == []


def test_the_core_and_the_marts_have_enforced_contracts():
    held = {name: node for name, node in DbtProject().tables.items() if node["fqn"][1] in ("core", "marts")}
    assert {"core_stays", "marker_values", "stay_scores"} <= held.keys()
    assert [name for name, node in held.items() if not node["contract"]["enforced"]] == []
