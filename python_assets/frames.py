"""Builds the long tables that several layers write."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One frame of all the rows; an empty one where there are none."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled) if filled else pd.DataFrame()


def explanation_rows(
    stays: pd.DataFrame, contributions: pd.DataFrame, values: pd.DataFrame, is_imputed: pd.DataFrame
) -> pd.DataFrame:
    """Rows of `explanations`, from frames with a column per term. `stays` has the columns `scorer` and `stay_id`."""
    terms = contributions.columns
    amounts = contributions.reindex(stays.index).to_numpy(dtype=float).T
    term, stay = np.nonzero(~np.isnan(amounts))
    numbers = [name for name in values if pd.api.types.is_numeric_dtype(values[name])]

    def cells(frame: pd.DataFrame, kind: type, absent: object) -> NDArray[Any]:
        table: NDArray[Any] = np.full(amounts.shape, absent, dtype=kind)
        known = terms.isin(frame.columns)
        table[known] = frame[terms[known]].reindex(stays.index).to_numpy(dtype=kind).T
        return table[term, stay]

    columns = {
        **{name: stays[name].to_numpy()[stay] for name in stays.columns},
        "term": terms.to_numpy()[term],
        "contribution": amounts[term, stay],
        "value": cells(values[numbers], float, np.nan),
        "level": cells(values.drop(columns=numbers), object, None),
        "is_imputed": cells(is_imputed, bool, False),
    }
    return pd.DataFrame(columns, stays.index[stay], copy=False)
