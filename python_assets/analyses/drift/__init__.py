"""How a cohort differs from the one that its model was fitted on."""

from sepsimart.python_assets.analyses.analysis import Analysis, always

ANALYSIS = Analysis("drift", is_on=always)
