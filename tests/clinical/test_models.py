"""The clinical dbt models on synthetic records."""

import shutil

import pytest
import yaml

from sepsimart import InputError
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.tables import published_tables
from tests.support.studies import reopened, staged

CLINICAL = [table.name for table in published_tables() if table.meta.get("needs_records")]


def test_the_unit_tests_pass(records_out, tmp_path):
    with reopened(records_out.parent / "input" / "study.yml", records_out, tmp_path) as build:
        project = dbt_project(build.study)
        folders = [f"sepsimart.{folder},test_type:unit" for folder in ("clinical", "intermediate.records")]
        outcomes = project.run(["test", "--select", *folders], build.folder)
    assert len(outcomes) >= 20
    assert {outcome.status for outcome in outcomes} == {"pass"}


def test_the_last_row_of_the_differences_counts_the_published_cohort(records_demo):
    [n_sepsis] = records_demo.sql("from definition_differences where rule = 'published'")["n_sepsis"]
    assert n_sepsis == len(records_demo.sql("from sepsis3")) > 0


def with_seed(records_out, folder, name, text):
    shutil.copytree(records_out.parent / "input", folder)
    (folder / "own" / "seeds").mkdir(parents=True)
    (folder / "own" / "seeds" / name).write_text(text)
    study = yaml.safe_load((folder / "study.yml").read_text())
    (folder / "study.yml").write_text(yaml.safe_dump(study | {"dbt": "own"}))
    return folder / "study.yml"


@pytest.mark.slow
def test_a_seed_of_the_study_replaces_ours(records_demo, records_out, tmp_path):
    drugs = records_demo.sql("select distinct antibiotic from suspected_infections order by 1")["antibiotic"]
    assert len(drugs) > 1
    study = with_seed(records_out, tmp_path / "in", "antibiotic_names.csv", f"name_part,definitions\n{drugs[0]},both\n")
    with staged(study) as database:
        assert set(database.read("suspected_infections")["antibiotic"]) == {drugs[0]}


def test_a_replacement_needs_our_columns(records_out, tmp_path):
    study = with_seed(records_out, tmp_path / "in", "antibiotic_names.csv", "drug\nceftriaxone\n")
    with pytest.raises(InputError, match="needs the columns name_part, definitions"):
        dbt_project(load_study(study))
