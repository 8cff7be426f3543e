"""The result gate's checks that dbt's SQL gives each stay the indices that NumPy gives it."""

import numpy as np
import pandas as pd

from sepsimart.expectations.check import Check, runs_index
from sepsimart.expectations.rules import TOLERANCE
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.scorers.index.scorers import index_readout, restore_index
from sepsimart.python_assets.scorers.shaped.model import ShapedModel


def _index_differences(database: WorkingDatabase) -> pd.DataFrame:
    cohort = database.cohort
    model = restore_index(cohort.panel, database.query("from marker_weights"), database.query("from energy_tiers"))
    in_numpy = index_readout(model, cohort).assign(bei_equal=model.with_equal_weights().bei(cohort.markers.to_numpy()))
    in_sql = database.query(
        """
        select bei, tipping_marker, energy_tier
        from int_stays left join index_scores using (stay_id) order by position
        """
    ).assign(bei_equal=1 - _risk_scores(database, "bei_equal"))
    numbers, labels = ["bei", "bei_equal"], ["tipping_marker", "energy_tier"]
    return _negligible(
        {name: (in_sql[name].fillna(-1) - in_numpy[name].fillna(-1)).abs().max() for name in numbers}
        | {name: (in_sql[name].fillna("") != in_numpy[name].fillna("")).sum() for name in labels}
    )


def _shaped_differences(database: WorkingDatabase) -> pd.DataFrame:
    model = ShapedModel.from_tables(database.query("from shaped_model"), database.query("from shaped_curves"))
    in_numpy, in_sql = model.log_odds(database.cohort.markers), _risk_scores(database, "bei_shaped")
    return _negligible(
        {
            "risk_score": np.nan_to_num(np.abs(in_sql - in_numpy)).max(),
            "scored stays": (np.isnan(in_sql) != np.isnan(in_numpy)).sum(),
        }
    )


def _risk_scores(database: WorkingDatabase, scorer: str) -> Floats:
    """In the cohort's order; NaN for an unscored stay."""
    sql = "select risk_score from int_stays left join (from scores where scorer = ?) using (stay_id) order by position"
    return database.query(sql, [scorer])["risk_score"].to_numpy(dtype=float)


def _negligible(differences: dict[str, float]) -> pd.DataFrame:
    # Rounded, so that the published figure does not show the engines' last bits.
    observed = np.round(list(differences.values()), 10)
    return pd.DataFrame({"subject": list(differences), "observed": observed, "at_most": TOLERANCE})


SQL_INDEX_EQUALS_NUMPY = Check(
    "sql_index_equals_numpy",
    "The largest difference between the index in SQL and in NumPy, or the stays whose labels differ",
    _index_differences,
    applies=runs_index,
)
SQL_SHAPED_INDEX_EQUALS_NUMPY = Check(
    "sql_shaped_index_equals_numpy",
    "The largest difference between the shaped index in SQL and in NumPy, or the stays that only one of them scores",
    _shaped_differences,
    applies=runs_index,
)
