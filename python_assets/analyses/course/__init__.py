"""The course score: the risk at each hour of the window, from every reading so far."""

from collections.abc import Iterator

from sepsimart.python_assets.analyses.analysis import Analysis
from sepsimart.python_assets.study.course import MAX_HOURS, Course
from sepsimart.python_assets.study.schema import Study


def _problems(study: Study) -> Iterator[str]:
    if not study.runs("course"):
        if study.course.within_hours and not study.frozen:
            yield "course.within_hours: add `course` to `analyses`, or remove this key."
        return
    if not study.measurements:
        yield "measurements: `course` needs readings with their times. Map them, or list `analyses` without `course`."
        return
    start, end = study.measurements.window_hours
    if start % 1 or end % 1 or end < 1 or end - min(start, 0) > MAX_HOURS:
        yield f"measurements.window_hours: `course` needs whole hours, an end after hour 0, and at most {MAX_HOURS}."
    if study.course.every_hours > (study.course.within_hours or MAX_HOURS):
        yield "course.every_hours: make it at most `within_hours`, or some events would have no score to warn of them."
    if study.course.within_hours and study.outcome.is_mapped and not study.outcome.has_follow_up:
        yield "course.within_hours: the event needs a time. Give the outcome's `days` or dates, or a `derived` one."


ANALYSIS = Analysis("course", Course, problems=_problems, fits_scorers=True, order=65)
