"""The input gate's checks that the files' times are fine enough for the course score's hours."""

from sepsimart.expectations import input_messages as messages
from sepsimart.expectations.check import Check
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.schema import Study


def _scores_dated_readings_within_a_day(study: Study) -> bool:
    is_dated = study.measurements and not study.records and (study.measurements.days or study.measurements.time)
    return bool(is_dated) and study.runs("course") and study.course.every_hours % 24 > 0


COURSE_CHECKS = (
    Check(
        "events_have_times",
        "Events whose time is more than a whole number of days, for a warning of under a day",
        """
        select count_if(end_hours % 24 <> 0) as observed from int_course_stays
        where ending = 'event' having count(*) >= 5
        """,
        messages.untimed_events,
        Between("number of events with a time of day", at_least=1),
        applies=lambda study: study.runs("course") and (study.course.within_hours or 24) < 24,
        error=InputError,
    ),
    Check(
        "readings_have_times",
        "Readings whose time is more than a whole number of days, for scores less than a day apart",
        """
        select variable as subject, count_if(hours % 24 <> 0) as observed from course_readings
        where hours is not null group by variable
        -- Among timed readings, a variable that has only hour 0 is an admission value.
        having count(*) >= 10 and (max(abs(hours)) > 0 or not exists (from course_readings where hours % 24 <> 0))
        order by 1
        """,
        messages.untimed_readings,
        Between("number of readings with a time of day", at_least=1),
        applies=_scores_dated_readings_within_a_day,
        error=InputError,
    ),
)
