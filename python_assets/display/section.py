"""A part of the dashboard and the report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from sepsimart.python_assets.display.blocks import Block, Choices
from sepsimart.python_assets.display.release import Release

Content = Callable[[Release, Choices], Iterable[Block]]


@dataclass(frozen=True)
class PageSection:
    blocks: Content
    """The dashboard calls it with the whole release, and the report with the shareable form."""
    page: str
    """The title of its page, which other sections may share."""
    place: int = 80
    """Sections are shown in this order, and so are their pages. Overview is at 0, and Data and drift at 90."""
    heading: str = ""
    subject: str = ""
    """Ends the sentence "This release has no ...", which is shown where the analysis did not run."""
    requirement: str = ""
    """A sentence on what else the analysis needs in the study file."""
    methods: Callable[[Release], Iterable[str]] = lambda release: ()
    """Its paragraphs in the report's methods."""
    methods_heading: Literal["Scores", "Further analyses"] = "Further analyses"
