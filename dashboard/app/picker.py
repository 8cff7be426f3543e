"""A list from which a reader picks one stay. The page's address holds the stay's id, so nothing else can change it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from sepsimart.python_assets.display.blocks import Callout
from sepsimart.python_assets.display.wording import ABSENT

_STAY, _HEADER, _ROW, _MOST_ROWS = "stay", 38, 35, 6


def forget_stay() -> None:
    """For the widgets that ask for another list, whose first stay is then shown."""
    st.query_params.pop(_STAY, None)


def addressed_stay() -> str | None:
    return st.query_params.get(_STAY) or None


def pick_stay(rows: pd.DataFrame, key: object, formats: Mapping[str, Any] | None = None) -> str:
    """Draws the rows, whose column `Stay` has the ids. `key` must differ between any two lists."""
    ids, name = list(rows["Stay"]), repr(key)
    if not (stay_id := addressed_stay()):
        stay_id = st.query_params[_STAY] = ids[0]

    def follow_click() -> None:
        clicked = st.session_state[name]["selection"]
        for row in [row for row, _ in clicked["cells"]] or clicked["rows"]:
            # This is also called when the browser merely confirms the tick that is set below.
            if ids[row] != stay_id:
                st.query_params[_STAY] = ids[row]

    st.session_state[name] = {"selection": {"rows": [ids.index(stay_id)] if stay_id in ids else [], "cells": []}}
    st.dataframe(
        rows,
        hide_index=True,
        height=_HEADER + _ROW * min(len(rows), _MOST_ROWS),
        column_config=formats,
        placeholder=ABSENT,
        on_select=follow_click,
        selection_mode=["single-row", "single-cell"],
        key=name,
    )
    return stay_id


def no_such_stay(stay_id: str) -> Callout:
    return Callout(
        f"Stay {stay_id} is not in this release.", ["Click a stay in the list, or search for one."], "warning"
    )
