"""The Biological Energy Index and the shaped index, and the outcome by stratum of the index."""

from sepsimart.python_assets.analyses.analysis import Analysis, always
from sepsimart.python_assets.study.settings import IndexSettings

ANALYSIS = Analysis("index", IndexSettings, by_default=always, fits_scorers=True, order=10)
