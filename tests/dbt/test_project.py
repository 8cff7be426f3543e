"""Our own dbt project: its unit tests, its contracts, and the columns that a study adds."""

from sepsimart.orchestration.definitions.dbt_runner import dbt_project


def test_the_unit_tests_pass(demo_build):
    project = dbt_project(demo_build.study)
    outcomes = project.run(["test", "--select", "test_type:unit"], demo_build.folder)
    assert {outcome.unique_id: outcome.status for outcome in outcomes} == dict.fromkeys(
        project.manifest["unit_tests"], "pass"
    )
    assert len(outcomes) >= 9
