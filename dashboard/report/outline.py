"""A manuscript's own selection of tables and figures, in its order and under its numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from sepsimart.dashboard.report.contents import Report, explained, report_sections
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.loading import read_yaml


class Item(BaseModel, extra="forbid"):
    title: str
    choose: dict[str, str | list[str]] = {}
    """Answers to the dashboard's questions, each as the option's label or its name in the warehouse."""


@dataclass
class _Answers(Choices):
    place: str
    given: Mapping[str, str | list[str]]
    asked: set[str] = field(default_factory=set)

    def one(self, question: str, options: Mapping[str, str]) -> str:
        first, *others = self.several(question, options, [super().one(question, options)])
        if others:
            raise InputError(f"{self.place}: “{question}” takes one answer.")
        return first

    def several(self, question: str, options: Mapping[str, str], default: Sequence[str]) -> list[str]:
        self.asked.add(question)
        if not (answer := self.given.get(question)):
            return list(default)
        keys = {label: key for key, label in options.items()} | {key: key for key in options}
        answers = [answer] if isinstance(answer, str) else answer
        if not keys.keys() >= set(answers):
            raise InputError(f"{self.place}: the options of “{question}” are {', '.join(options)}.")
        return [keys[answer] for answer in dict.fromkeys(answers)]


def read_outline(path: Path) -> dict[str, Item]:
    """Each item by its number, such as "Figure 2A"."""
    try:
        entries = TypeAdapter(dict[str, str | Item]).validate_python(read_yaml(path, "outline"))
    except ValidationError:
        raise InputError(
            f"{path}: an outline is YAML, with a line such as `Figure 1: ROC curves` or "
            "`Figure 2: {title: Hazard ratios, choose: {Model: complete_cases}}` for each table and figure."
        ) from None
    return {number: Item(title=entry) if isinstance(entry, str) else entry for number, entry in entries.items()}


def outlined_report(release: Release, outline: Mapping[str, Item]) -> Report:
    """The tables and figures that the outline names, and then the methods."""
    sections = report_sections()
    questions: dict[str, set[str]] = {title: set() for title in sections}

    @cache
    def by_default(section: str) -> list[Block]:
        return list(sections[section](release, _Answers("", {}, questions[section])))

    def find(place: str, item: Item) -> Figure | Table:
        answers, titles, refusals = _Answers(place, item.choose), [], []
        for section, content in sections.items():
            blocks = by_default(section)
            if item.choose:
                if not questions[section] >= item.choose.keys():
                    continue
                try:
                    blocks = list(content(release, answers))
                except InputError as refusal:  # another page may ask the same question, with other options
                    refusals.append(str(refusal))
                    continue
            for block in blocks:
                if isinstance(block, Figure | Table):
                    if block.title == item.title:
                        return block
                    titles.append(block.title)
        if refusals and not titles:
            raise InputError("\n".join(dict.fromkeys(refusals)))
        if not titles:
            asked = "; ".join(", ".join(sorted(own)) for own in questions.values() if own)
            raise InputError(f"{place}: no page asks these questions. Page by page, they are: {asked}.")
        nearest = ", ".join(f"“{title}”" for title in get_close_matches(item.title, titles, cutoff=0))
        only_internal = " Plots of single stays need --internal." * release.is_shareable
        raise InputError(f"{place}: nothing is titled “{item.title}”. The nearest are {nearest}.{only_internal}")

    chosen: list[Block] = [
        explained(replace(find(f"{number} of the outline", item), title=f"{number}. {item.title}"), release)
        for number, item in outline.items()
    ]
    contents = {"Tables and figures": chosen, "Methods": by_default("Methods")}
    return Report(release.about, not release.is_shareable, contents)
