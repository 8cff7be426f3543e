"""Time to the event: Kaplan-Meier curves, log-rank tests and Cox regression."""

from collections.abc import Iterator

from sepsimart.python_assets.analyses.analysis import Analysis
from sepsimart.python_assets.study.schema import Study


def _problems(study: Study) -> Iterator[str]:
    if study.runs("survival") and not study.outcome.has_follow_up:
        yield "analyses: `survival` needs `outcome.days`, or the outcome's dates."


ANALYSIS = Analysis("survival", problems=_problems, by_default=lambda study: study.outcome.has_follow_up, order=20)
