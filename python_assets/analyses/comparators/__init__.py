"""Single markers and existing scores, which the fitted scorers are compared with."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("comparators")
