"""The study again under each of its `scenarios`. Their step needs dbt and the gates, and is in `orchestration`."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("scenarios", is_on=lambda study: bool(study.scenarios))
