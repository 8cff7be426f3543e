"""How far the index and its taxonomy depend on missing values and on choices of method."""

from pydantic import Field

from sepsimart.python_assets.analyses.analysis import Analysis
from sepsimart.python_assets.study.section import Section


class Robustness(Section):
    """How the index is varied."""

    max_stays: int = Field(50_000, ge=100)
    """Above this many stays in the index set, use a seeded sample of patients with about this many."""


ANALYSIS = Analysis("robustness", Robustness, builds_on=["index"], fits_scorers=True, order=30)
