"""What a report holds, whatever its format: its notices, and its sections with numbered tables and figures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import pandas as pd

from sepsimart.dashboard.report import equations, methods, tripod
from sepsimart.dashboard.sections.pages import pages
from sepsimart.python_assets.display.blocks import NOT_ESTIMATED, Block, Callout, Choices, Figure, Heading, Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import Content
from sepsimart.python_assets.suppression.counts import MIN_COUNT

_INTERNAL = "Internal: exact counts, nothing hidden. It can identify patients, so it stays with the study's authors."
_WITHHELD = "Not shown: the shareable form withholds its values, or they could not be estimated."
_SHAREABLE = (
    f"This report holds aggregates only. Counts of under {MIN_COUNT} patients are hidden, and the others are rounded "
    "to the nearest 5, so parts need not add up to their whole. Rates, curves and the tests of categories come from "
    "the rounded counts, and p-values have one digit. A dash is a value that is hidden or cannot be estimated. The "
    f"report describes the release named above, and is renewed only once {MIN_COUNT} patients differ."
)


@dataclass(frozen=True)
class Report:
    about: "pd.Series[Any]"
    """The row of the table `release`."""
    is_internal: bool
    sections: dict[str, list[Block]]

    @property
    def title(self) -> str:
        return f"{self.about['study']}: {'internal ' * self.is_internal}sepsimart report"

    @property
    def banner(self) -> str:
        """What stands at the top of every page."""
        return _INTERNAL if self.is_internal else ""

    @property
    def preface(self) -> str:
        return "A dash is a value that cannot be estimated." if self.is_internal else _SHAREABLE

    @property
    def figures(self) -> list[Figure]:
        """Those that have something to draw."""
        blocks = (block for section in self.sections.values() for block in section)
        return [block for block in blocks if isinstance(block, Figure) and not block.is_empty]


def report_sections() -> dict[str, Content]:
    return pages() | {"Equations": equations.blocks, "Methods": methods.blocks, "TRIPOD+AI": tripod.blocks}


def whole_report(release: Release) -> Report:
    """Every section that has something to say. Where the dashboard offers a choice, it takes the first."""
    numbers: Counter[str] = Counter()
    sections = {
        title: [_numbered(explained(block, release), numbers) for block in blocks]
        for title, section in report_sections().items()
        if (blocks := _what_ran(section(release, Choices())))
    }
    return Report(release.about, not release.is_shareable, sections)


def _what_ran(blocks: Iterable[Block]) -> list[Block]:
    """Drops the advice on analyses that did not run, and any heading that then has nothing under it."""
    kept = [block for block in blocks if not (isinstance(block, Callout) and block.tone == "off")]
    return [
        block
        for block, following in zip_longest(kept, kept[1:])
        if not isinstance(block, Heading) or not isinstance(following, Heading | None)
    ]


def explained(block: Block, release: Release) -> Block:
    """In the shareable form, a value can be absent because it is hidden."""
    if release.is_shareable and isinstance(block, Figure | Table) and block.why_empty == NOT_ESTIMATED:
        return replace(block, why_empty=_WITHHELD)
    return block


def _numbered(block: Block, numbers: Counter[str]) -> Block:
    if not isinstance(block, Figure | Table) or block.is_empty:
        return block
    kind = type(block).__name__
    numbers[kind] += 1
    return replace(block, title=f"{kind} {numbers[kind]}. {block.title}")
