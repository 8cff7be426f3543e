"""Each marker at baseline and at a later time."""

from collections.abc import Iterator

from sepsimart.python_assets.analyses.analysis import Analysis
from sepsimart.python_assets.study.kinetics import Kinetics
from sepsimart.python_assets.study.schema import Study, unknown_names


def _problems(study: Study) -> Iterator[str]:
    columns, later = study.kinetics.columns, study.kinetics.window_hours
    yield from unknown_names("kinetics.columns", columns, study.mapped_panel, "marker")
    for name in sorted(columns.keys() & study.markers.keys()):
        if study.marker_rules.reader(name) != name or study.marker(name).take == "change":
            yield f"kinetics.columns: {name} summarises readings; use `kinetics.window_hours` for it."
    if study.runs("kinetics") and not (columns or later):
        yield "analyses: `kinetics` needs `kinetics.columns` or `kinetics.window_hours`."
    if later and not (study.measurements and later[0] >= study.measurements.window_hours[1]):
        yield "kinetics.window_hours: needs `measurements`, and must not start before their window ends."


ANALYSIS = Analysis("kinetics", Kinetics, problems=_problems, order=50)
