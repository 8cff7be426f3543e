"""One table on its way out. Every cell is NULL until a rule shows it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_bool_dtype, is_integer_dtype

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.sharing.cells import MIN_COUNT, three_digits
from sepsimart.python_assets.sharing.ledger import Ledger

FLAG = "is_suppressed"
SUPPRESSED = f"suppressed: it rests on fewer than {MIN_COUNT} stays, or would give such a count away"

Read = Callable[[str], pd.DataFrame]


class Sheet:
    def __init__(self, published: pd.DataFrame) -> None:
        self._types = {
            name: pd.Int64Dtype() if is_integer_dtype(dtype) else pd.BooleanDtype()
            for name, dtype in published.dtypes.items()
            if is_integer_dtype(dtype) or is_bool_dtype(dtype)
        }
        self._columns = list(published.columns)
        self.replace(with_float_counts(published))

    def replace(self, rows: pd.DataFrame) -> None:
        """Goes on with other rows, such as pooled ones. Nothing of them is shown yet."""
        self.rows = rows.reset_index(drop=True).reindex(columns=self._columns)
        self._shown: dict[str, Flags] = {}
        self._is_coarse = self.nowhere()

    def nowhere(self) -> Flags:
        return np.zeros(len(self.rows), dtype=bool)

    def groups(self, keys: str) -> Iterator[tuple[Any, pd.DataFrame]]:
        return iter(self.rows.groupby(keys.split(), dropna=False, sort=False))

    def show(self, columns: str, where: ArrayLike = True) -> None:
        for name in columns.split():
            self._shown[name] = self.nowhere() | np.asarray(where, dtype=bool)

    def show_rounded(self, columns: str, where: ArrayLike = True) -> None:
        """To three digits. In full, a quantile is one patient's reading and an AUROC tells its denominator."""
        for name in columns.split():
            self.rows[name] = three_digits(self.rows[name].astype(float))
        self.show(columns, where)

    def show_counts(self, ledger: Ledger) -> Flags:
        """n_stays and n_events, where they repeat a set that is shown. Returns where both are."""
        both = ledger.shows_events(self.rows)
        self.show("n_stays", ledger.shows_sizes(self.rows["n_stays"]))
        self.show("n_events", both)
        return both

    def show_note(self, where: ArrayLike) -> None:
        """A note says why a value is NULL, which for a suppressed one would say how few there are."""
        self.rows["note"] = self.rows["note"].astype(object).where(np.asarray(where, dtype=bool), SUPPRESSED)
        self.show("note")

    def flag(self, where: ArrayLike) -> None:
        self._is_coarse |= np.asarray(where, dtype=bool)

    def frame(self) -> pd.DataFrame:
        columns, flag = {}, self._is_coarse.copy()
        for name, values in self.rows.items():
            column = values.astype(self._types[name]) if name in self._types else values
            shown = self._shown.get(str(name), self.nowhere())
            if not shown.all():
                if name in self._shown:
                    flag |= ~shown & column.notna().to_numpy()
                is_text = column.dtype == object
                column = pd.Series(np.where(shown, column, np.array(None))) if is_text else column.where(shown)
            columns[name] = column
        return pd.DataFrame({**columns, FLAG: flag})


def with_float_counts(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**{name: frame[name].astype(float) for name in frame.columns if name.startswith("n_")})


@dataclass
class Sharing:
    """What the rules have in common."""

    read: Read
    """A published table, with its counts as floats."""
    ledger: Ledger = field(default_factory=Ledger)
    shared: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The tables that earlier rules have made."""

    def common_levels(self) -> set[tuple[str, str]]:
        """Each with its variable."""
        table = self.read("baseline_table")
        common = table[(table["stay_group"] == "all") & (table["n_level"] >= MIN_COUNT)]
        return set(zip(common["variable"], common["level"], strict=True))

    def is_common_level(self, variables: "pd.Series[str]", levels: "pd.Series[str]") -> Flags:
        """The name of a rare level, such as a diagnosis, can point to a patient. A number has no level, and passes."""
        known = self.common_levels()
        return np.array([pd.isna(pair[1]) or pair in known for pair in zip(variables, levels, strict=True)], dtype=bool)


Rule = Callable[[Sheet, Sharing], None]


def showing(columns: str, *, rounded: str = "", counts: bool = False) -> Rule:
    """The rule for a table of settings or of statistics over a whole analysis set."""

    def rule(sheet: Sheet, sharing: Sharing) -> None:
        sheet.show(columns)
        sheet.show_rounded(rounded)
        if counts:
            sheet.show_counts(sharing.ledger)

    return rule
