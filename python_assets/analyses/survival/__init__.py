"""Time to the event: Kaplan-Meier curves, log-rank tests and Cox regression."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("survival", is_on=lambda study: study.runs("survival"))
