"""Every scorer of the study: fitted and validated, or loaded from a frozen model."""

from sepsimart.python_assets.analyses.analysis import Analysis, always

ANALYSIS = Analysis("scoring", is_on=always)
