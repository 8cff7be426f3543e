"""Which items of the TRIPOD+AI reporting guideline this release answers, and which are left to the authors."""

import csv
from collections.abc import Iterator
from importlib.resources import files

import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Choices, Table
from sepsimart.python_assets.display.release import Release

_WITHHELD = "Counts that are withheld here"


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    has = {
        "": False,
        "always": True,
        "outcome": release.has_outcomes,
        "evaluated": release.validation is not None,
        "fitted": not release.is_frozen and bool(release.of_kind("index", "learner")),
        "frozen": release.is_frozen,
        "sample_size": bool(release.table("sample_sizes")["required_stays"].notna().any()),
        "subgroups": bool(release.table("subgroup_metrics")["estimate"].notna().any()),
        "characteristics": not release.table("baseline_table").empty,
        "second_cohort": release.is_frozen or not release.table("baseline_table", grouped_by="split").empty,
    }
    rows = []
    for item in csv.DictReader((files(__package__) / "tripod.csv").read_text(encoding="utf-8").splitlines()):
        if has[item["needs"]]:
            left = "" if item["left"] == _WITHHELD and not release.is_shareable else item["left"]
            answer = ("In part" if left else "Yes", item["where"], left)
        else:
            answer = ("No", "", "All of it" if item["needs"] or not item["left"] else item["left"])
        rows.append((item["item"], item["topic"], *answer))
    yield Table(
        "What this report answers",
        "The numbers are those of TRIPOD+AI (Collins and others, BMJ 2024), and the words are ours. "
        "A journal will want the guideline's own checklist.",
        pd.DataFrame(rows, columns=["Item", "Topic", "Answered", "Where", "Left to the authors"]),
    )
