"""What a newcomer needs at the top of a page: what it is for, and what its words mean."""

import re
from functools import cache
from importlib.resources import files

import pandas as pd

from sepsimart.python_assets.display.blocks import Table

PURPOSES = {
    "Overview": "Does any new score predict the outcome better than the scores in use?",
    "Patients": "What does a score say about one stay, and why?",
    "Current risk": "Which stays without an outcome yet have the highest risk, and what has changed it?",
    "Sepsis": "Which stays meet the Sepsis-3 definition, from when, and on what evidence?",
    "Index": "What goes into the index, and how does the outcome change with it?",
    "Course": "How does the prediction improve as readings come in, and how early would it alert?",
    "Validation": "How well does each score work on stays that it did not learn from?",
    "Survival": "How soon does the event occur, and what goes with an earlier one?",
    "Models": "Which variables does each model use, and how?",
    "Data and drift": "What was in the files, what could not be used, and have the patients changed?",
}


def terms_in(page: str) -> Table:
    """The meaning of each technical term that the page's text has."""
    terms = _terms()
    used = terms[[bool(re.search(pattern, page)) for pattern in terms["pattern"]]]
    rows = used[["term", "meaning"]].rename(columns=str.capitalize)
    return Table("What the words on this page mean", "", rows, is_folded=True, why_empty="It has no technical terms.")


@cache
def _terms() -> pd.DataFrame:
    with (files(__package__) / "terms.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file)
