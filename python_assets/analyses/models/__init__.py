"""The admission-stage models: imputation, selection of predictors, and four learners."""

from collections.abc import Iterator

from sepsimart.python_assets.analyses.analysis import Analysis
from sepsimart.python_assets.study.models import Models
from sepsimart.python_assets.study.schema import Study, unknown_names


def _problems(study: Study) -> Iterator[str]:
    yield from unknown_names("models", study.models.named_markers(), study.mapped_panel, "marker")
    if "holdout" in study.validation.model_fields_set and not study.sets_stays_aside:
        yield "validation.holdout: only `models` and `course` set stays aside; add one, or remove this key."


ANALYSIS = Analysis("models", Models, problems=_problems, fits_scorers=True, order=60)
