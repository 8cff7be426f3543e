"""One evaluation for every scorer: discrimination, calibration, decisions and comparisons."""

from sepsimart.python_assets.analyses.analysis import Analysis, always

ANALYSIS = Analysis("evaluation", is_on=always)
