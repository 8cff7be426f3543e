"""Blocks as HTML, with their text escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from sepsimart.python_assets.display.blocks import Block

NOTICE = "For research only. This is no medical device, and must not guide the care of a patient."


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
    """A block as HTML. For a figure, that is its title and caption without the chart."""
    return templates().get_template("block.html").render(block=block, kind=type(block).__name__, may_fold=may_fold)


def stylesheet(name: str) -> str:
    return (files("sepsimart.dashboard") / "templates" / name).read_text(encoding="utf-8")


def masthead_html(about: "pd.Series[Any]") -> str:
    """The heading of a page, from the row of the table `release`."""
    return templates().get_template("masthead.html").render(about=about.to_dict(), notice=NOTICE)
