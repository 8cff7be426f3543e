"""The admission-stage models: imputation, selection of predictors, and four learners."""

from sepsimart.python_assets.analyses.analysis import Analysis

ANALYSIS = Analysis("models", is_on=lambda study: study.runs("models"))
