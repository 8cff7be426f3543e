"""One evaluation for every scorer: discrimination, calibration, decisions and comparisons."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("evaluation")
