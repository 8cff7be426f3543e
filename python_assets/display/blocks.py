"""What a section is made of. All of its text is plain: no block holds Markdown or HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from sepsimart.python_assets.display.charts.style import Chart

NOT_ESTIMATED = "Not shown: none of its values could be estimated."


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Callout:
    title: str
    lines: Sequence[str] = ()
    tone: Literal["good", "plain", "warning", "off"] = "plain"
    """`off` tells how to get a part that did not run. The report leaves such parts out."""
    small_print: str = ""


@dataclass(frozen=True)
class Facts:
    values: Mapping[str, str]


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    chart: Chart | None
    """None where there is nothing to draw."""
    is_half: bool = False
    why_empty: str = NOT_ESTIMATED
    data: pd.DataFrame | None = None
    """What `sepsimart figures` writes beside it, where the chart's own rows would not do, as for a diagram."""

    @property
    def is_empty(self) -> bool:
        return self.chart is None


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: pd.DataFrame
    """Text, under the headers to show."""
    is_folded: bool = False
    """Detail that the app shows on request."""
    why_empty: str = NOT_ESTIMATED

    @property
    def is_empty(self) -> bool:
        return self.rows.empty


Block = Heading | Text | Callout | Facts | Figure | Table


class Choices:
    """What a reader may choose. The report takes these defaults, and the app asks."""

    def one(self, question: str, options: Mapping[str, str]) -> str:
        """The key of an option. The first is the default."""
        return next(iter(options))

    def several(self, question: str, options: Mapping[str, str], default: Sequence[str]) -> list[str]:
        return list(default)
