"""Each marker at baseline and at a later time."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("kinetics", is_on=lambda study: study.runs("kinetics"))
