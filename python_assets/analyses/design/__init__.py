"""The holdout and the folds, which every scorer shares."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("design", is_on=lambda study: not study.frozen)
