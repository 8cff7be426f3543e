"""The result gate's checks that each scorer which dbt scores in SQL gives every stay the same score in Python."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.expectations.check import Check, runs_index
from sepsimart.expectations.rules import TOLERANCE, Between
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.scorers.index.scorers import index_values
from sepsimart.python_assets.scorers.registry import SCORERS, scorer_class, scorers_of
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.scorers.validation import with_folds
from sepsimart.python_assets.study.schema import Study


def _differences(database: WorkingDatabase) -> pd.DataFrame:
    """Of every scorer in SQL but the shaped index, which has a check of its own."""
    differences: dict[str, float] = {}
    for scorer, state in _sql_scorers(database, is_shaped=False):
        differences[scorer.name] = _largest_difference(*_both_scores(database, scorer, state))
        if scorer.name == "bei":
            sql = "select bei, tipping_marker, energy_tier from int_stays left join index_scores using (stay_id)"
            labels, expected = database.query(f"{sql} order by position"), index_values(state, database.cohort)
            of_index = _largest_difference(labels.pop("bei").to_numpy(dtype=float), expected["bei"].to_numpy())
            differences["bei"] = max(differences["bei"], of_index)
            differences |= {
                name: (labels[name].fillna("") != expected[name].fillna("")).sum() for name in labels.columns
            }
    return _negligible(differences)


def _shaped_differences(database: WorkingDatabase) -> pd.DataFrame:
    [(scorer, state)] = _sql_scorers(database, is_shaped=True)
    in_sql, in_python = _both_scores(database, scorer, state)
    return _negligible(
        {
            "risk_score": np.nan_to_num(np.abs(in_sql - in_python)).max(),
            "scored stays": (np.isnan(in_sql) != np.isnan(in_python)).sum(),
        }
    )


def _sql_scorers(database: WorkingDatabase, *, is_shaped: bool) -> Iterator[tuple[Scorer[Any], Any]]:
    """Each with its published state."""
    cohort, shaped = with_folds(database.cohort, database.design), scorer_class("shaped_index")
    for scorer in scorers_of(database.study, cohort, only=lambda kind: kind.in_sql and (kind is shaped) == is_shaped):
        for text in database.query("select state from scorer_states where scorer = ?", [scorer.name])["state"]:
            yield scorer, scorer.from_data(json.loads(text))


def _both_scores(database: WorkingDatabase, scorer: Scorer[Any], state: Any) -> tuple[Floats, Floats]:
    """From SQL and from Python, in the cohort's order; NaN for an unscored stay."""
    sql = "select risk_score from int_stays left join (from scores where scorer = ?) using (stay_id) order by position"
    in_sql = database.query(sql, [scorer.name])["risk_score"].to_numpy(dtype=float)
    return in_sql, scorer.risk_score(state, database.cohort)


def _largest_difference(first: Floats, second: Floats) -> float:
    """A stay that only one of them scores counts as 1."""
    return float(np.where(np.isnan(first) != np.isnan(second), 1, np.nan_to_num(np.abs(first - second))).max())


def _may_score_in_sql(study: Study) -> bool:
    others = SCORERS.keys() - {"entropy_index", "equal_index", "shaped_index", "course"}
    return runs_index(study) or any(scorer_class(recipe).in_sql for recipe in others)


def _negligible(differences: dict[str, float]) -> pd.DataFrame:
    # Rounded, so that the published figure does not show the engines' last bits.
    observed = np.round(list(differences.values()), 10)
    return pd.DataFrame({"subject": list(differences), "observed": observed})


SQL_INDEX_EQUALS_NUMPY = Check(
    "sql_index_equals_numpy",
    "The largest difference between the index in SQL and in NumPy, or the stays whose labels differ",
    _differences,
    expect=Between("difference between SQL and Python", at_most=TOLERANCE),
    applies=_may_score_in_sql,
)
SQL_SHAPED_INDEX_EQUALS_NUMPY = Check(
    "sql_shaped_index_equals_numpy",
    "The largest difference between the shaped index in SQL and in NumPy, or the stays that only one of them scores",
    _shaped_differences,
    expect=Between("difference between SQL and Python", at_most=TOLERANCE),
    applies=runs_index,
)
