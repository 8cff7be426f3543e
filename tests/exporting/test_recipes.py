"""The wide marts, and the recipes of docs/sql.md."""

import re
from pathlib import Path

import pandas as pd
import pytest

from tests.support.commands import sepsimart
from tests.support.postgres import postgres  # noqa: F401

pytestmark = pytest.mark.xdist_group("postgres")
RECIPES = re.findall(
    r"### \d+\. .*?```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/sql.md").read_text(), re.DOTALL
)


def test_stay_scores_has_each_stay_once_with_its_scores(demo):
    wide = demo.sql("select stay_id, bei_probability, bei_shaped_probability, bei from stay_scores order by 1")
    long = demo.sql("from scores").pivot(index="stay_id", columns="scorer", values="probability")
    assert list(wide["stay_id"]) == sorted(demo.sql("from stays")["stay_id"])
    assert list(wide["bei_probability"]) == list(long["bei"])
    assert list(wide["bei_shaped_probability"]) == list(long["bei_shaped"])
    assert list(wide["bei"]) == list(demo.sql("from index_scores order by stay_id")["bei"])


def test_the_leaderboard_ranks_by_auroc_without_twins(demo):
    board = demo.sql("from leaderboard order by scorer, validation")
    assert list(board["auroc"]) == list(demo.sql("from metrics where metric = 'auroc' order by 1, 2")["estimate"])
    ranks = (
        board[board["kind"] != "twin"]
        .groupby("validation")["common_auroc"]
        .rank(method="min", ascending=False)
        .dropna()
    )
    assert len(ranks) > 10
    assert board["auroc_rank"].dropna().to_dict() == ranks.to_dict()


def test_ten_recipes_give_rows(demo):
    assert [len(demo.sql(recipe)) > 0 for recipe in RECIPES] == [True] * 10


def test_the_recipes_give_the_same_in_postgresql(postgres, demo, demo_out, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    assert sepsimart("export", postgres.url, "--schema", "recipes", "--out", demo_out).status == 0
    with postgres.connect() as connection:
        connection.execute("set search_path = recipes")
        for recipe in RECIPES:
            expected = demo.sql(recipe)
            rows = pd.DataFrame(connection.execute(recipe).fetchall(), columns=expected.columns)
            pd.testing.assert_frame_equal(rows.astype(expected.dtypes), expected)
