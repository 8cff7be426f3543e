"""How far the index and its taxonomy depend on missing values and on choices of method."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("robustness", is_on=lambda study: study.runs("robustness"))
