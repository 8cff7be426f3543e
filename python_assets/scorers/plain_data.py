"""Turns a scorer's state into JSON, as the table `scorer_states` and a model file hold it."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.scorer import Scorer, State

TOLERANCE = 1e-9


class NotPlainDataError(Exception):
    """A scorer has `to_data`, and it does not work."""


def state_as_json(scorer: Scorer[State], state: State, stays: Cohort) -> str:
    """It is read back and tried on these stays. Raises NotImplementedError for a scorer without `to_data`."""
    text = as_json(scorer.to_data(state))
    restored = scorer.from_data(json.loads(text))
    if not are_equal(scorer.risk_score(restored, stays), scorer.risk_score(state, stays)):
        raise NotPlainDataError("its scores change when its state goes through to_data and from_data")
    return text


def as_json(data: object) -> str:
    try:
        return json.dumps(data, allow_nan=False)
    except (TypeError, ValueError):
        raise NotPlainDataError("its to_data gives more than finite numbers, text, lists and dictionaries") from None


def are_equal(first: Floats, second: Floats) -> bool:
    return np.allclose(first, second, rtol=0, atol=TOLERANCE, equal_nan=True)


def adds_up(contributions: pd.DataFrame, risk: Floats) -> bool:
    """For the stays that have a score."""
    is_scored = ~np.isnan(risk)
    return are_equal(contributions.sum(axis=1, min_count=1).to_numpy(dtype=float)[is_scored], risk[is_scored])


def rows_of(frame: pd.DataFrame, row: type[BaseModel]) -> list[dict[Any, Any]]:
    """A dictionary per row, with the fields of `row` and None for NaN."""
    records = frame.reindex(columns=list(row.model_fields)).to_dict("records")
    return [{key: None if pd.isna(value) else value for key, value in record.items()} for record in records]


def frame_of(rows: Iterable[Mapping[str, Any]], row: type[BaseModel]) -> pd.DataFrame:
    """The reverse of `rows_of`."""
    frame = pd.DataFrame(list(rows), columns=list(row.model_fields))
    return frame.astype({column: float for column in frame if frame[column].isna().all()})
