"""The study key `dbt`: the user's own models, seeds, tests and macros in a run."""

import shlex

import pandas as pd
import pyarrow.parquet as pq
import pytest

import sepsimart
from sepsimart.orchestration.cli import main
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.digest import study_digest
from sepsimart.python_assets.study_file import load_study
from tests.support.pages import blocks, write_files
from tests.support.studies import plain_stays, staged, write_study

pytestmark = pytest.mark.xdist_group("own_dbt")
PAGE = "how-to/own-model.md"
STAYS = plain_stays().assign(mass=range(50, 130), ward=["North", "South"] * 40)
COVARIATES = {
    "weight": {"column": "mass"},
    'Ward {{ 1 / 0 }}"; --': {"column": "ward", "type": "category"},
}
MORE_FILES = {
    "dbt_project.yml": "{name: ward, vars: {factor: 2}, models: {+schema: marts, +materialized: view}}",
    "macros/matches.sql": "{% macro matches(value) %}{{ value }} * {{ var('factor') }}{% endmacro %}",
    "models/listed.sql": "select stay_id from {{ ref('core_stays') }} where stay_id like 'stay%'",
    "models/stays/hidden.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('folds') }}",
    "models/stays/fold_sizes.sql": """
        select fold, {{ matches('sum(1)') }} as "twice ""n"" ", list(1.5) as halves, max(covariate_weight) as heaviest
        from {{ ref('hidden') }} join {{ ref('stay_scores') }} using (stay_id) where repetition = 1 group by fold
    """,
    "models/tests.yaml": """
        models:
          - name: fold_sizes
            columns:
              - name: fold
                data_tests:
                  - relationships: {name: folds_exist, arguments: {to: "ref('folds')", field: fold}}
                  - accepted_values: {arguments: {values: [1, 2, 3, 4, 5, 987654]}}
    """,
    "tests/few_deaths.sql": "{{ config(error_if='>50') }} select * from {{ ref('stays') }} where outcome = 1",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def study_with(folder, files):
    write(folder / "mine", files)
    return write_study(folder, STAYS, dbt="mine")


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The folder in which the page was followed, with some further files."""
    folder = tmp_path_factory.mktemp("own_dbt")
    unlisted = STAYS[:5].assign(id=list("abcde"))
    cohort = [{"name": "Listed", "model": "listed"}]
    write_study(
        folder, pd.concat([STAYS, unlisted]), covariates=COVARIATES, cohort=cohort, validation={"bootstrap": 100}
    )
    write_files(PAGE, folder)
    write(folder / "my_dbt", MORE_FILES)
    before = sorted((folder / "my_dbt").rglob("*"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for command in blocks(PAGE, "sh")[0].splitlines():
            assert main(shlex.split(command)[1:]) == 0
    assert sorted((folder / "my_dbt").rglob("*")) == before
    return folder


@pytest.fixture
def warehouse(followed):
    return sepsimart.Warehouse(followed / "sepsimart-out")


def test_models_and_seeds_are_published_as_tables_with_their_descriptions(warehouse):
    bands = pd.cut(STAYS["lactate"], [0, 2, 4, 100], right=False, labels=["normal", "raised", "high"])
    rates = warehouse.sql("from rates_by_lactate").set_index("band")["event_rate"]
    assert rates.to_dict() == pytest.approx(STAYS.groupby(bands, observed=True)["died"].mean().to_dict())
    sizes = warehouse.sql("from fold_sizes")
    assert (sizes['twice "n" '].sum(), sizes["heaviest"].max()) == (160, 129)
    tables = dict(warehouse.sql("select table_name, comment from duckdb_tables()").to_numpy())
    assert tables["rates_by_lactate"] == "One row per band of the worst lactate."
    assert ("lactate_bands" in tables, "hidden" in tables) == (True, False)
    columns = warehouse.sql("from duckdb_columns() where table_name = 'rates_by_lactate'")
    assert columns["comment"][0] == "See lactate_bands."


def test_a_model_can_be_a_criterion_of_the_cohort(warehouse):
    assert warehouse.sql("select n_stays from cohort_flow order by step")["n_stays"].tolist()[-2:] == [85, 80]


def test_their_tests_are_rows_of_quality_checks(warehouse):
    checks = warehouse.sql("select name, passed, blocking, observed from quality_checks where subject like 'dbt: %'")
    assert sorted(map(tuple, checks.to_numpy())) == [
        ("accepted_values_fold_sizes_fold", True, True, 0),
        ("few_deaths", False, False, 27),
        ("folds_exist", True, True, 0),
        ("index_discriminates_well", False, False, 1),
        ("not_null_rates_by_lactate_band", True, True, 0),
        ("unique_rates_by_lactate_band", True, True, 0),
    ]


def test_stay_scores_has_each_covariate_under_a_plain_name_of_its_own(warehouse):
    wide = warehouse.sql("from stay_scores order by stay_id")
    assert wide["covariate_weight"].tolist() == STAYS["mass"].tolist()
    assert wide["Ward_1_0"].tolist() == STAYS["ward"].str.lower().tolist()
    assert set(wide["weight"]) == {1}


def test_only_a_full_export_holds_them(followed, tmp_path):
    export = ["export", "--out", str(followed / "sepsimart-out")]
    assert main([*export, str(tmp_path / "full"), "--format", "parquet"]) == 0
    sizes = pq.read_table(tmp_path / "full" / "fold_sizes.parquet")
    assert list(map(str, sizes.schema.types)) == ["int32", "int64", "string", "double"]
    assert "covariate_weight" in pq.read_schema(tmp_path / "full" / "stay_scores.parquet").names
    assert main([*export, str(tmp_path / "shared"), "--format", "csv", "--shareable"]) == 0
    shared = "".join(file.name + file.read_text() for file in (tmp_path / "shared").glob("*.*"))
    assert [name for name in ("rates_by_lactate", "lactate_bands", "fold_sizes", "my_dbt") if name in shared] == []


def test_they_are_assets_that_the_release_waits_for(followed):
    graph = sepsimart.dagster_definitions(followed / "study.yml").resolve_asset_graph()
    assets = {key.path[-1]: graph.get(key) for key in graph.get_all_asset_keys()}
    assert assets["fold_sizes"].group_name == "own_models"
    assert {key.path[-1] for key in assets["fold_sizes"].parent_keys} == {"folds", "stay_scores"}
    assert assets["fold_sizes"].key in assets["result_checks"].parent_keys
    assert {key.path[-1] for key in assets["lactate_bands"].child_keys} == {"rates_by_lactate", "result_checks"}


def test_an_edit_changes_the_studys_digest_and_what_dbt_leaves_does_not(tmp_path):
    study = study_with(tmp_path, {"models/a.sql": "select 1 as n"})
    before = study_digest(load_study(study))
    write(tmp_path / "mine", {"target/a.sql": "select 1", "logs/dbt.log": "", "models/.#a.sql": ""})
    assert study_digest(load_study(study)) == before
    write(tmp_path / "mine", {"models/a.sql": "select 2 as n"})
    assert study_digest(load_study(study)) != before


@pytest.mark.slow
def test_a_failing_test_blocks_the_release_and_names_no_stay(tmp_path, capsys):
    study = study_with(tmp_path, {"tests/nobody_dies.sql": "select * from {{ ref('stays') }} where outcome = 1"})
    assert main(["run", str(study), "--out", str(tmp_path / "out")]) == 3
    told = capsys.readouterr().err
    assert "mine/tests/nobody_dies.sql: the test nobody_dies failed. Failing rows: 27." in told
    assert "stay000" not in told
    assert not (tmp_path / "out" / "warehouse.duckdb").exists()


def parsed(*case):
    """A mistake that is found only by parsing the project, which takes seconds."""
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("models/Metrics.sql", "select 1", "a table named Metrics already"),
        ("seeds/my codes.csv", "a\n1", "letters, digits and underscores"),
        ("lost.sql", "select 1", "dbt does not look here"),
        ("dbt_project.yml", "name: [", "no valid file"),
        ("dbt_project.yml", "model-paths: [sql]", "Remove `model-paths`"),
        parsed("models/a.sql", "select * from {{ ref('stay_score') }}", "Did you mean 'stay_scores'"),
        parsed("tests/a.sql", "select * from {{ ref('stayz') }}", "stayz"),
        parsed("models/a.sql", "select {{ 1 +", "line 1"),
        parsed("macros/a.sql", "{% macro a( %}", "Compilation Error"),
        parsed("models/a.yml", "models: [", "Syntax error"),
        parsed("models/a.yml", "models: [{name: absent}]", "absent"),
        parsed("models/a.sql", "select * from {{ ref('quality_checks') }}", "cannot read it"),
        parsed("models/a.sql", "select * from {{ ref('a') }}", "in a circle"),
    ],
)
def test_a_mistake_in_the_files_names_the_file(tmp_path, name, text, words):
    with pytest.raises(InputError, match=words) as raised:
        dbt_project(load_study(study_with(tmp_path, {name: text})))
    assert str(tmp_path / "mine" / name) in str(raised.value)


def test_a_mistake_in_a_query_names_the_file_and_no_value(tmp_path):
    an_id = "{{ run_query('select min(stay_id) from ' ~ ref('scores'))[0][0] if execute }}"
    raising_it = "{{ exceptions.raise_compiler_error(id) if execute }}"
    mistakes = {
        "misspelt": ("select outcom from {{ ref('scores') }}", '"outcom" not found'),
        "unparsable": ("selec 1 from {{ ref('scores') }}", "syntax error"),
        "converted": ("select stay_id::int as n from {{ ref('scores') }}", "failed with Conversion Error"),
        "templated": (f'select "{an_id}" from {{{{ ref("scores") }}}}', '"…" not found'),
        "raised": (
            f"{{% set id %}}{an_id}{{% endset %}}{raising_it} from {{{{ ref('scores') }}}}",
            "Compilation Error",
        ),
        "hidden_ref": ("select * from {{ ref('stays') if execute }}, {{ ref('scores') }}", "unable to infer all dep"),
        "undefined": ("select {{ no_such_macro() }} from {{ ref('scores') }}", "'no_such_macro' is undefined"),
    }
    study = study_with(tmp_path, {f"models/{name}.sql": text for name, (text, _) in mistakes.items()})
    with staged(study) as database:
        database.connection.execute("create table scores as select stay_id from stays")
        for name, (_, words) in mistakes.items():
            with pytest.raises(InputError, match=f"mine/models/{name}.sql: .*{words}") as raised:
                dbt_project(database.study).build([name], database.folder)
            assert "stay000" not in str(raised.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("select stay_id from {{ ref('marker_values') }}", "cannot read marker_values"),
        ("select stay_id as id from {{ ref('core_stays') }}", "needs a column stay_id"),
    ],
)
def test_a_model_that_cannot_choose_the_cohort(tmp_path, text, words):
    write(tmp_path / "mine", {"models/chosen.sql": text})
    study = write_study(tmp_path, STAYS, dbt="mine", cohort=[{"name": "Chosen", "model": "chosen"}])
    with pytest.raises(InputError, match=f"mine/models/chosen.sql: .*{words}"), staged(study):
        pass
