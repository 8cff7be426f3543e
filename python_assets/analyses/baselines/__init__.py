"""Ordinary classifiers, named sets of markers, pairs and cut points, to set the index against."""

from collections.abc import Iterator

from sepsimart.python_assets.analyses.analysis import Analysis
from sepsimart.python_assets.study.baselines import Baselines
from sepsimart.python_assets.study.schema import Study, unknown_names


def _problems(study: Study) -> Iterator[str]:
    settings, panel = study.baselines, study.mapped_panel
    yield from unknown_names("baselines", settings.named_markers(), panel, "marker")
    yield from unknown_names("baselines", settings.named_variables(), [*panel, *study.covariates], "variable")


ANALYSIS = Analysis("baselines", Baselines, builds_on=["index"], problems=_problems, fits_scorers=True, order=40)
