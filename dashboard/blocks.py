"""What a section is made of. All of its text is plain: no block holds Markdown or HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from sepsimart.dashboard.charts.style import Chart

NOTICE = "For research only. This is no medical device, and must not guide the care of a patient."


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


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: pd.DataFrame
    """Text, under the headers to show."""
    is_folded: bool = False
    """Detail that the app shows on request."""


Block = Heading | Text | Callout | Facts | Figure | Table


class Choices:
    """What a reader may choose. The report takes these defaults, and the app asks."""

    def one(self, question: str, options: Mapping[str, str]) -> str:
        """The key of an option. The first is the default."""
        return next(iter(options))

    def several(self, question: str, options: Mapping[str, str], default: Sequence[str]) -> list[str]:
        return list(default)


@cache
def templates() -> Environment:
    return Environment(
        loader=PackageLoader("sepsimart.dashboard"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def block_html(block: Block, *, may_fold: bool = False) -> str:
    """A block with its text escaped. Of a figure, only the words."""
    return templates().get_template("block.html").render(block=block, kind=type(block).__name__, may_fold=may_fold)


def stylesheet(name: str) -> str:
    return (files("sepsimart.dashboard") / "templates" / name).read_text(encoding="utf-8")


def masthead_html(about: "pd.Series[Any]") -> str:
    """For the row of the table `release`."""
    return templates().get_template("masthead.html").render(about=about.to_dict(), notice=NOTICE)
