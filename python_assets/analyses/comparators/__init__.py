"""Single markers and existing scores, which the fitted scorers are compared with."""

from sepsimart.python_assets.analyses.analysis import Analysis, always

ANALYSIS = Analysis("comparators", is_on=always)
