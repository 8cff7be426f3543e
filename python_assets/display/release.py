"""One release as the sections read it: its aggregate tables, in the study's display units, and its labels."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, get_args

import duckdb
import pandas as pd

from sepsimart.python_assets.display.charts.curves import series_colours
from sepsimart.python_assets.display.charts.style import INK
from sepsimart.python_assets.display.naming import Labels
from sepsimart.python_assets.display.stays import Stays
from sepsimart.python_assets.display.units import TABLES, Quantities, convert, typeset
from sepsimart.python_assets.display.wording import VALIDATIONS
from sepsimart.python_assets.study.display_units import Conversion
from sepsimart.python_assets.study.models import LearnerName
from sepsimart.python_assets.verdicts import best_reference, headline_validation
from sepsimart.python_assets.warehouse.tables import declared_tables

_KINDS = ("index", "learner", "comparator", "baseline", "marker", "twin")


class Release:
    def __init__(self, read: Callable[[str], pd.DataFrame | None], stays: Stays | None = None) -> None:
        """`read` gives a table by name, or None. The report passes no `stays`, so it cannot read any patient's rows."""
        self._read, self.stays = read, stays
        self._tables: dict[str, pd.DataFrame] = {}
        self.about = self.table("release").iloc[0]
        self.settings: dict[str, Any] = json.loads(self.about["settings"])
        self._labels = Labels(self.settings.get("labels", {}))
        self.conversions = {name: Conversion(**to) for name, to in self.settings.get("conversions", {}).items()}

    @property
    def is_shareable(self) -> bool:
        return self.stays is None

    def table(self, name: str, /, **equal_to: object) -> pd.DataFrame:
        """The table's rows that have these values, with the columns of `units.TABLES` in the display units.

        A table that an older release or the shareable form lacks is empty.
        """
        if name not in self._tables:
            stored = self.stored(name)
            self._tables[name] = convert(stored, TABLES[name], self.conversions) if name in TABLES else stored
        rows = self._tables[name]
        for column, value in equal_to.items():
            rows = rows[rows[column] == value]
        return rows.copy()

    def stored(self, name: str) -> pd.DataFrame:
        """The whole table in canonical units, as a model's equation needs it."""
        return _as_declared(name, self._read(name))

    def in_display_units(self, rows: pd.DataFrame, variable: str, values: str) -> pd.DataFrame:
        """For rows that `table` did not give, such as a stay's. `variable` and `values` name their columns."""
        return convert(rows, Quantities(variable, values), self.conversions)

    def ran(self, analysis: str) -> bool:
        return analysis in self.about["analyses"].split(", ")

    @property
    def only_derives(self) -> bool:
        """Whether its study has `analyses: []`, so that it holds no scores."""
        return not self.about["analyses"]

    @property
    def is_frozen(self) -> bool:
        """Whether a frozen model scored it, so that it has no training stays."""
        return bool(self.cohort("training")["n_stays"] == 0) and not self.only_derives

    @property
    def has_outcomes(self) -> bool:
        """Whether any outcome is known. A hidden count (NaN) means a few."""
        return bool(self.cohort("outcome_known")["n_stays"] != 0)

    @cached_property
    def scorers(self) -> pd.DataFrame:
        """The table `scorers`, indexed by name, in the order to show them, and with unique labels."""
        rows = self.table("scorers")
        rows["label"] = self._labels.of_scorers(rows)
        rows["label"] = rows["label"].where(
            ~rows.duplicated("label", keep=False), rows["label"] + " (" + rows["kind"] + ")"
        )
        rows["label"] = rows["label"].where(~rows.duplicated("label", keep=False), rows["scorer"])
        rows["place"] = pd.Categorical(rows["kind"], _KINDS).codes
        return rows.sort_values(["place", "scorer"]).set_index("scorer")

    def of_kind(self, *kinds: str) -> list[str]:
        return list(self.scorers.index[self.scorers["kind"].isin(kinds)])

    @property
    def admission_models(self) -> list[str]:
        """The learners of the `models` analysis. The study's own scorers are of the kind `learner` too."""
        return [scorer for scorer in self.of_kind("learner") if scorer in get_args(LearnerName)]

    @property
    def own_scorers(self) -> list[str]:
        """Those that the study's own code defines."""
        return [scorer for scorer in self.of_kind("learner") if scorer not in (*self.admission_models, "course")]

    def label(self, scorer: str) -> str:
        return str(self.scorers["label"].get(scorer, self._labels.get(scorer)))

    def labels(self, scorers: Iterable[str]) -> dict[str, str]:
        return {scorer: self.label(scorer) for scorer in scorers}

    def colours(self, scorers: list[str]) -> dict[str, str]:
        """A colour for each scorer's label. The score to beat is always black."""
        reference = self.reference(self.validation)
        colours = series_colours([self.label(scorer) for scorer in scorers if scorer != reference])
        return colours | ({self.label(reference): INK} if reference and reference in scorers else {})

    @cached_property
    def markers(self) -> pd.DataFrame:
        """The table `markers`, indexed by name, with the study's labels."""
        rows = self.table("markers")
        rows["label"] = list(map(self._labels.get, rows["marker"], rows["label"]))
        return rows.set_index("marker")

    def name(self, variable: str) -> str:
        """What people call a marker, a covariate or a comparator."""
        return str(self.markers["label"].get(variable, self._labels.get(variable)))

    def unit(self, variable: str) -> str:
        """The unit that a variable is shown in; empty where it has none."""
        if variable in self.conversions:
            return typeset(self.conversions[variable].unit)
        return typeset(self.markers["unit"].get(variable, self.settings["covariates"].get(variable, {}).get("unit")))

    def name_and_unit(self, variable: str) -> str:
        return self.name(variable) + (f" ({self.unit(variable)})" if self.unit(variable) else "")

    def cohort(self, analysis_set: str) -> "pd.Series[float]":
        """The counts of an analysis set."""
        sets = self.table("sample_accounting").set_index("analysis_set")[["n_stays", "n_events", "n_patients"]]
        return sets.reindex([analysis_set]).iloc[0]

    @cached_property
    def validation(self) -> str | None:
        """The most independent validation that has an AUROC; None where there is none."""
        return headline_validation(self.table("metrics", metric="auroc"))

    @property
    def validations(self) -> list[str]:
        estimated = set(self.table("metrics", metric="auroc").dropna(subset="estimate")["validation"])
        return [validation for validation in VALIDATIONS if validation in estimated]

    def aurocs(self, validation: str | None) -> pd.DataFrame:
        """Each scorer's AUROC with its label and kind, in the order to show them."""
        metrics = self.table("metrics", metric="auroc", validation=validation)
        return self.scorers[["label", "kind"]].reset_index().merge(metrics, on="scorer")

    def reference(self, validation: str | None) -> str | None:
        """The score to beat."""
        return best_reference(self.aurocs(validation))


def whole_release(connection: duckdb.DuckDBPyConnection) -> Release:
    present = {name for (name,) in connection.execute("show tables").fetchall()}
    return Release(lambda name: connection.table(name).df() if name in present else None, Stays(connection))


def _as_declared(name: str, rows: pd.DataFrame | None) -> pd.DataFrame:
    """Every declared column, with numbers as floats, so that NULL is NaN in all of them."""
    columns = declared_tables()[name].columns
    rows = (pd.DataFrame() if rows is None else rows).reindex(columns=[column.name for column in columns])
    kinds: dict[str, Any] = {
        "double": float,
        "integer": float,
        "bigint": float,
        "boolean": "boolean",
        "varchar": object,
    }
    return rows.astype({column.name: kinds[column.data_type] for column in columns if column.data_type in kinds})
