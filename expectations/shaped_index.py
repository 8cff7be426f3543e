"""The result gate's check of the shaped index."""

import numpy as np
import pandas as pd

from sepsimart.expectations.check import TOLERANCE, Check, Evidence, runs_index
from sepsimart.python_assets.shaped.model import ShapedModel


def _sql_against_numpy(evidence: Evidence) -> pd.DataFrame:
    model = ShapedModel.from_tables(evidence.query("from shaped_model"), evidence.query("from shaped_curves"))
    in_numpy = model.log_odds(evidence.cohort.markers)
    in_sql = evidence.query(
        """
        select risk_score from int_stays left join (from scores where scorer = 'bei_shaped') using (stay_id)
        order by position
        """
    )["risk_score"].to_numpy(dtype=float)
    # Rounded, so that the published figure does not show the engines' last bits.
    differences = {
        "risk_score": np.nan_to_num(np.abs(in_sql - in_numpy)).max().round(10),
        "scored stays": (np.isnan(in_sql) != np.isnan(in_numpy)).sum(),
    }
    return pd.DataFrame({"subject": list(differences), "observed": list(differences.values()), "at_most": TOLERANCE})


SQL_SHAPED_INDEX_EQUALS_NUMPY = Check(
    "sql_shaped_index_equals_numpy",
    "The largest difference between the shaped index in SQL and in NumPy, or the stays that only one of them scores",
    _sql_against_numpy,
    applies=runs_index,
)
