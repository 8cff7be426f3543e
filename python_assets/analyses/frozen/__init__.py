"""How a cohort compares with what its frozen model expects, and how the model could be recalibrated."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("frozen", is_on=lambda study: bool(study.frozen))
