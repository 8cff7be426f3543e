"""The Biological Energy Index and the shaped index, and the outcome by stratum of the index."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("index", is_on=lambda study: study.runs("index"))
