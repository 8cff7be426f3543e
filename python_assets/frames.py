"""Builds the long tables that several layers write."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One frame of all the rows; an empty one where there are none."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled) if filled else pd.DataFrame()


def explanation_rows(
    stays: pd.DataFrame, contributions: pd.DataFrame, values: pd.DataFrame, is_imputed: pd.DataFrame
) -> pd.DataFrame:
    """Rows of `explanations`, from frames with a column per term. `stays` has the columns `scorer` and `stay_id`."""
    terms = []
    for term in contributions.columns:
        rows = stays.assign(term=term, contribution=contributions[term], value=np.nan, level=None)
        if term in values:
            rows["value" if pd.api.types.is_numeric_dtype(values[term]) else "level"] = values[term]
        terms.append(rows.assign(is_imputed=is_imputed.get(term, False))[rows["contribution"].notna()])
    return stack(terms)
