"""Fits and validates the shaped index. dbt then scores every stay from its curves."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import DESIGN, Tables, step
from sepsimart.python_assets.scorers.shaped.validation import validate_shaped


@step(
    "Fitting the shaped index",
    reads=DESIGN,
    writes=("shaped_model", "shaped_curves", "shaped_markers", "shaped_scorers", "shaped_predictions"),
    analysis="index",
)
def fit_shaped_index(build: Build) -> Tables:
    cohort, design = build.cohort, build.design
    shaped = validate_shaped(cohort, design, build.study.index)
    return {
        "shaped_model": shaped.fit.model_table(),
        "shaped_curves": shaped.fit.curves,
        "shaped_markers": shaped.fit.marker_table(cohort.markers[cohort.members("index") & design.training]),
        "shaped_scorers": shaped.description,
        "shaped_predictions": shaped.predictions,
    }
