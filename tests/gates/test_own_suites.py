"""The suites under `expectations`, on small tables with planted ids and values."""

import json
from dataclasses import replace

import duckdb
import pandas as pd
import pytest

import sepsimart
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.orchestration.definitions.schedules import watch_inputs
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import GateError, InputError
from sepsimart.python_assets.inputs.landing.digest import study_digest
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.attempts import read_attempts
from tests.support.studies import plain_stays, write_study

PLANTED = ("SECRET", "987.65", "123.45")
VALUES = """
    select * from (values
        ('SECRET-1', 'lactate', 987.65::double, null::double), ('SECRET-1', 'gcs', 123.45, null),
        ('SECRET-2', 'lactate', 123.45, null), ('SECRET-3', 'lactate', null, null)
    ) as planted (stay_id, marker, value, blank)
"""


def expect(kind, **kwargs):
    beside = {key: kwargs.pop(key) for key in ("severity", "meta", "description") if key in kwargs}
    return {"type": f"expect_{kind}", "kwargs": kwargs} | beside


def where(column, value):
    return {"type": "comparison", "column": {"name": column}, "operator": "==", "parameter": value}


@pytest.fixture
def study_with(tmp_path):
    def write(suite, table="marker_values", **keys):
        text = suite if isinstance(suite, str) else json.dumps({"name": "mine", "expectations": suite})
        (tmp_path / "mine.json").write_text(text)
        return load_study(write_study(tmp_path, plain_stays(), expectations={table: "mine.json"}, **keys))

    return write


@pytest.fixture
def run(study_with, tmp_path):
    (tmp_path / "mine" / "models").mkdir(parents=True)
    (tmp_path / "mine" / "models" / "planted.sql").touch()

    def run_suite(suite, rows=VALUES):
        study = study_with(suite, "planted", dbt="mine")
        with duckdb.connect() as connection:
            connection.execute(f"create view planted as {rows}")
            return replace(RESULT_GATE, checks=[]).run(WorkingDatabase(study, connection, tmp_path))

    return run_suite


FAILING = [
    (expect("column_values_to_be_unique", column="stay_id"), 2),
    (expect("column_values_to_not_be_null", column="value"), 1),
    (expect("column_values_to_be_between", column="value", max_value=20), 3),
    (expect("column_values_to_be_between", column="value", max_value=20, row_condition=where("marker", "gcs")), 1),
    (expect("column_values_to_not_be_in_set", column="stay_id", value_set=["SECRET-2"]), 1),
    (expect("column_values_to_not_match_regex", column="stay_id", regex="SECRET-3"), 1),
    (expect("column_pair_values_to_be_equal", column_A="stay_id", column_B="marker"), 4),
    (expect("compound_columns_to_be_unique", column_list=["stay_id", "blank"]), 2),
    (expect("table_row_count_to_be_between", min_value=5), 4),
    (expect("column_unique_value_count_to_be_between", column="stay_id", max_value=1), 3),
    (expect("column_max_to_be_between", column="value", max_value=20), None),
    (
        expect("column_mean_to_be_between", column="value", max_value=2, row_condition=where("stay_id", "SECRET-2")),
        None,
    ),
    (expect("column_distinct_values_to_be_in_set", column="stay_id", value_set=["other"]), None),
    (expect("column_most_common_value_to_be_in_set", column="stay_id", value_set=["other"]), None),
    (expect("table_columns_to_match_set", column_set=["stay_id"]), None),
    (expect("column_to_exist", column="absent"), None),
]


def test_each_failure_is_a_row_with_a_count_and_no_id_or_value(run, capfd, caplog):
    verdict = run([each for each, _ in FAILING])
    assert not verdict.rows["passed"].any()
    pd.testing.assert_series_equal(verdict.rows["observed"], pd.Series([n for _, n in FAILING], name="observed"))
    assert verdict.rows["name"][2:4].tolist() == [
        "planted__value__expect_column_values_to_be_between",
        "planted__value__expect_column_values_to_be_between_2",
    ]
    assert isinstance(verdict.error, GateError)
    assert "mine.json, expectation 1 failed on planted.stay_id" in str(verdict.error)
    assert "nothing to check" not in str(verdict.error)
    told = verdict.rows.to_csv() + repr((verdict.problems, verdict.validations, capfd.readouterr(), caplog.text))
    assert [secret for secret in PLANTED if secret in told] == []


def test_mostly_parameters_and_a_warning(run):
    suite = [
        expect("column_values_to_be_between", column="value", max_value={"$PARAMETER": "top"}, mostly=0.6),
        expect("column_values_to_be_unique", column="marker", severity="warning", description="One of each"),
        expect("table_column_count_to_equal", value=4),
    ]
    verdict = run("\ufeff" + json.dumps({"expectations": suite, "suite_parameters": {"top": 500}}))
    assert verdict.error is None
    assert verdict.rows[["passed", "blocking", "observed", "at_most"]].to_numpy().tolist() == [
        [True, True, 1, 1],
        [False, False, 3, 0],
        [True, True, 4, 4],
    ]
    assert "One of each" in verdict.problems["planted__marker__expect_column_values_to_be_unique"]
    assert "500" not in verdict.rows["description"][0]


@pytest.mark.parametrize(
    ("rows", "kwargs"),
    [
        (f"{VALUES} limit 0", {"column": "value"}),
        (VALUES, {"column": "blank"}),
        (VALUES, {"column": "value", "row_condition": where("marker", "lactat")}),
    ],
)
def test_nothing_to_check_fails_unless_it_is_allowed(run, rows, kwargs):
    verdict = run(
        [
            expect("column_values_to_be_between", max_value=20, **kwargs),
            expect("column_distinct_values_to_be_in_set", value_set=[1], **kwargs),
            expect("column_sum_to_be_between", max_value=20, **kwargs),
            expect("column_values_to_be_between", max_value=20, meta={"may_be_empty": True}, **kwargs),
        ],
        rows,
    )
    assert verdict.rows["passed"].tolist() == [False, False, False, True]
    assert str(verdict.error).count("there is nothing to check") == 3


def test_a_pair_of_columns_without_a_value_is_nothing_to_check(run):
    suite = [expect("column_pair_values_to_be_equal", column_A="blank", column_B="too")]
    assert "nothing to check" in str(run(suite, f"select *, blank as too from ({VALUES})").error)


def test_a_column_that_should_be_null_needs_rows_and_no_value(run):
    suite = [expect("column_values_to_be_null", column="blank")]
    assert run(suite).error is None
    assert "nothing to check" in str(run(suite, f"{VALUES} limit 0").error)


@pytest.mark.parametrize(
    ("kind", "values", "limit"),
    [
        ("timestamp", "'2024-01-01 10:00', '2025-06-01'", "2025-01-01"),
        ("timestamp", "'2024-01-01 10:00', '2025-06-01'", "2025-01-01T00:00:00"),
        ("date", "'2024-01-01', '2025-06-01'", "2025-01-01"),
        ("integer", "1, 9", 5),
        ("decimal(4, 1)", "1.5, 9.5", 5),
    ],
)
def test_a_range_on_each_type_of_column_with_a_null(run, kind, values, limit):
    rows = f"select unnest([{values}, null])::{kind} as value"
    verdict = run([expect("column_values_to_be_between", column="value", min_value=limit)], rows)
    assert verdict.rows[["passed", "observed"]].to_numpy().tolist() == [[False, 1]]


def test_each_expectation_is_an_asset_check_and_a_broken_suite_is_an_attempt(study_with, tmp_path):
    unique = expect("column_values_to_be_unique", column="stay_id")
    study = study_with([unique, unique | {"severity": "warning"}])
    graph = sepsimart.dagster_definitions(study.file, tmp_path / "out").resolve_asset_graph()
    blocking = {key.name: graph.get_check_spec(key).blocking for key in graph.asset_check_keys}
    name = "marker_values__stay_id__expect_column_values_to_be_unique"
    assert (blocking[name], blocking[f"{name}_2"]) == (True, False)
    with pytest.raises(InputError):
        sepsimart.dagster_definitions(study_with("{").file, tmp_path / "out")
    assert "mine.json" in read_attempts(tmp_path / "out")[-1].cause


def test_only_the_named_columns_are_read(run):
    rows = f"select *, error('it was read') as costly from ({VALUES})"
    suite = [
        expect("column_values_to_be_unique", column="stay_id", row_condition=where("marker", "lactate")),
        expect("table_row_count_to_equal", value=4),
    ]
    assert run(suite, rows).error is None


@pytest.mark.parametrize(
    ("suite", "said"),
    [
        ('{"expectations": [', "Invalid JSON"),
        ("[]", "no expectation suite"),
        ([], "at least 1 item"),
        ([expect("column_values_to_be_uniqe", column="marker")], "Did you mean 'expect_column_values_to_be_unique'"),
        ([expect("column_values_to_be_unique", colum="marker")], "not valid as written"),
        ([expect("column_values_to_be_unique", column="marker", severity="mild")], "not valid as written"),
        ([expect("column_values_to_be_unique", column="markr")], "no column 'markr'. Did you mean 'marker'?"),
        ([expect("column_max_to_be_between", column="value", max_value={"$PARAMETER": "top"})], "suite_parameters"),
        ([expect("column_values_to_be_between", column="stay_id", max_value=1)], "cannot run"),
        ([expect("column_mean_to_be_between", column="stay_id", max_value=1, severity="warning")], "cannot run"),
        ([expect("column_values_to_be_unique", column="marker", row_condition=where("absent", 1))], "cannot run"),
        ([{"type": "unexpected_rows_expectation", "kwargs": {"unexpected_rows_query": "from {batch}"}}], "cannot run"),
    ],
)
def test_a_mistake_names_the_file(run, suite, said, capfd, caplog):
    with pytest.raises(InputError, match=r"mine\.json") as raised:
        run(suite)
    assert said in str(raised.value)
    assert "SECRET" not in repr((raised.value, capfd.readouterr(), caplog.text))


@pytest.mark.parametrize(
    ("table", "said"), [("stay", "Did you mean 'stays'"), ("quality_checks", "no published table")]
)
def test_an_unknown_table_is_refused_before_anything_runs(study_with, table, said):
    with pytest.raises(InputError, match=rf"mine\.json.*{said}"):
        RESULT_GATE.checks_for(study_with([FAILING[0][0]], table))


@pytest.mark.parametrize("table", ["stays", "stay_scores"])
def test_an_unknown_column_is_refused_before_anything_runs(study_with, table):
    with pytest.raises(InputError, match=r"mine\.json, expectation 1: .* no column 'outcom'. Did you mean 'outcome'"):
        RESULT_GATE.checks_for(study_with([expect("column_values_to_be_unique", column="outcom")], table))


def test_a_covariates_column_is_known_before_anything_runs(study_with, tmp_path):
    study_with([expect("column_values_to_not_be_null", column=name) for name in ("Body_mass", "covariate_weight")])
    covariates = {name: {"column": "gcs"} for name in ("Body mass", "weight")}
    file = write_study(tmp_path, plain_stays(), covariates=covariates, expectations={"stay_scores": "mine.json"})
    assert len(list(RESULT_GATE.own_checks(load_study(file)))) == 2


def test_a_missing_file(study_with, tmp_path):
    study = study_with([])
    (tmp_path / "mine.json").unlink()
    with pytest.raises(InputError, match=r"mine\.json: cannot be opened"):
        RESULT_GATE.checks_for(study)


def test_an_edit_is_seen_by_the_next_run_and_by_the_sensor(study_with, tmp_path):
    study = study_with([FAILING[0][0]])
    digest, cursor = study_digest(study), watch_inputs(study.file, None, 0).cursor
    (tmp_path / "mine.json").write_text(json.dumps({"expectations": [FAILING[1][0]]}))
    assert study_digest(study) == digest
    assert study_digest(load_study(study.file)) != digest
    assert watch_inputs(study.file, cursor, 0).cursor != cursor
