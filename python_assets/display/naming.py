"""What people call a release's variables and scorers, after the study's `labels`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import duckdb
import pandas as pd

_WITHOUT, _EXTENDED = "bei_without:", "biomarker_extended"


@dataclass(frozen=True)
class Labels:
    given: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, warehouse: duckdb.DuckDBPyConnection) -> "Labels":
        [(settings,)] = warehouse.execute("select settings from release").fetchall()
        return cls(json.loads(settings).get("labels", {}))

    def get(self, name: str, default: str | None = None) -> str:
        """The study's label of a variable or scorer, or else the default, or else the name.

        A marker or a comparator passes its label on to the scorer that it is.
        """
        variable = name.removeprefix("marker:").removeprefix("comparator:")
        return self.given.get(name) or self.given.get(variable) or default or name

    def of_scorers(self, scorers: pd.DataFrame) -> "pd.Series[str]":
        """A label for each row of the table `scorers`. A variant's follows those of the things that it names."""
        stored = dict(zip(scorers["scorer"], scorers["label"], strict=True))

        def label(scorer: str, parent: str) -> str:
            text: str = stored[scorer]
            if scorer.startswith(_WITHOUT) and (marker := self.given.get(scorer.removeprefix(_WITHOUT))):
                return f"Index without {marker}"
            if scorer == _EXTENDED:
                start, _, added = text.partition(", with ")
                text = f"{start}, with {', '.join(map(self.get, added.split(', ')))}"
            if parent in stored and text.startswith(f"{stored[parent]}, "):
                return self.get(parent, stored[parent]) + text.removeprefix(stored[parent])
            return text

        pairs = zip(scorers["scorer"], scorers["twin_of"], strict=True)
        labels = [self.get(scorer, label(scorer, parent)) for scorer, parent in pairs]
        return pd.Series(labels, scorers.index, dtype=object)
