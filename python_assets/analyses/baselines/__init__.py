"""Ordinary classifiers, named sets of markers, pairs and cut points, to set the index against."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("baselines", is_on=lambda study: study.runs("baselines"))
