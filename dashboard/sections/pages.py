"""The pages that the app and the report share: the dashboard's own sections, and those of the analyses."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sepsimart.dashboard.sections import data, history, overview
from sepsimart.python_assets.analyses.analysis import Analysis, all_analyses
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Heading
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import Content, PageSection

_OWN = (
    PageSection(overview.blocks, "Overview", 0),
    PageSection(data.what_was_read, "Data and drift", 86, "What was read"),
    PageSection(data.gates, "Data and drift", 88, "Checks"),
    PageSection(data.list_of_checks, "Data and drift", 90),
    PageSection(history.blocks, "Data and drift", 99),
)


def pages(*private: PageSection) -> dict[str, Content]:
    """Each page's content by its title, in the order of the menu. `private` are sections that only the app has."""
    of_analyses = [
        replace(section, blocks=partial(_if_run, analysis, section))
        for analysis in all_analyses()
        if (section := analysis.section)
    ]
    by_page: dict[str, list[PageSection]] = {}
    for section in sorted([*_OWN, *private, *of_analyses], key=lambda section: section.place):
        by_page.setdefault(section.page, []).append(section)
    return {title: partial(_page, sections) for title, sections in by_page.items()}


def _page(sections: list[PageSection], release: Release, choices: Choices) -> Iterator[Block]:
    for section in sections:
        if section.heading:
            yield Heading(section.heading)
        yield from section.blocks(release, choices)


def _if_run(analysis: Analysis, section: PageSection, release: Release, choices: Choices) -> Iterator[Block]:
    """The section's blocks if its analysis ran, and else a callout that says how to turn it on."""
    name = analysis.name
    if analysis.is_in(release):
        yield from section.blocks(release, choices)
        return
    how = f"To get this part, add “{name}” to “analyses” in the study file, and run the study again."
    if release.only_derives and not analysis.is_optional:
        how = "It comes with any analysis, and this study has “analyses: []”."
    elif release.is_frozen and analysis.fits_scorers:
        how = f"A frozen model fits nothing. This part comes from a study that runs “{name}” without “model”."
    subject = section.subject or f"“{name}” analysis"
    yield Callout(f"This release has no {subject}.", [f"{how} {section.requirement}".strip()], "off")


def slug(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))
