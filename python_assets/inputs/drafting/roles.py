"""What the columns that are not markers are usually called. Each pattern must match a whole, squashed name."""

import re
from collections.abc import Iterable

from sepsimart.python_assets.inputs.drafting.markers import squashed, words_of
from sepsimart.python_assets.inputs.drafting.sample import Column

_ID = "(id|identifier|no|nr|num|number|nummer|code|key)"
PATIENT = (
    rf"(unique|study|anon|pseudo|master)?({_ID}?(de|of)?(patient(en)?|paciente|paziente|subject|subj|person|participant"
    rf"|proband){_ID}?|(pat|pt|child|infant){_ID})|pid|mrn|empi|nhs{_ID}|(medicalrecord|hospital)(no|number)"
    "|uniquepid|usubjid|pseudonym"
)
STAY = rf"(icu|patientunit)?(stay|admission|hadm|encounter|episode|fall){_ID}|stay|visitid"
RECORD = rf"(case|record|study|trial|screening|randomi[sz]ation|enroll?ment){_ID}|id|case|record|rownames"
"""Ids that can be a stay's or a person's."""
ANY_ID = f"{PATIENT}|{STAY}|{RECORD}"

# These two must match one word of the name.
SHARED_THINGS = (
    r"(bed|room|ward|unit|site|cent(er|re)|hospital|clinic|provider|physician|doctor|nurse|surgeon|batch|plate|lot"
    r"|icd|drg|dx|diag\w*|procedure|drug|organism|zip|post(al|code)|county|city|village|district|country)s?"
)
QUANTITIES = r"(date|year|month|week|day|hour|minute|time|age|birth|dob|los|score|weight|height|bmi|charge|cost)s?"

TIME_ZERO = (
    r"(icu|hosp|hospital|ed)?(adm|admi(t|tted|ssion)|arrival|onset|enroll?ment)(date|time|datetime|dttm|dt|at)?"
    r"|date(of)?admi(ssion|tted)|intime|timezero"
)
VISIT = r"(study)?(visit[ea]?|timepoint|tp|day|zeitpunkt|redcapevent)(name|label|no|nr|num|number)?|eventname"
FIRST_VISIT = r"baseline|bl|basal|admission|enroll?ment|inclusion|aufnahme|pre"
_DRAW = "(chart|sample|specimen|draw|drawn|collection|collected|result|measured|taken|labs?|labresult|obs|vitals?)?"
WHEN = rf"{_DRAW}(time|date|datetime|dttm|timestamp|at|offset)|drawn|collected|taken|iculos"
HOURS = rf"{_DRAW}(time|offset|elapsed)?(in)?(hours?|hrs|h)((since|from|after).*)?"
MINUTES = rf"{_DRAW}(time|offset|elapsed)?(in)?(minutes?|mins?)((since|from|after).*)?"
SECONDS = rf"{_DRAW}((time|offset|elapsed)(in)?(seconds|secs?|s)|seconds((since|from|after).*)?)"
DAYS = rf"{_DRAW}((time|offset|elapsed)(in)?days|days(since|from|after).*)"
ENTERED = r"(date|time)?(store|stored|report|reported|entered|entry|resulted|verified|issued)(date|time|datetime|at)?"

CODE = r"(item|test|lab|loinc|concept|analyte|parameter|variable|marker|component)(id|code|name)?|code|label"
VALUE = r"valuenum|numericvalue|valueasnumber|(lab|test|result)?(value|result)"
UNIT = r"(value|result)?(units?|uom)"

COVARIATES = {
    "age": (r"(calc|patient|pt|anchor|admission)?(age|alter|edad)(in)?(years|yrs|y)?(atadmission)?", "number"),
    "sex": (r"(patient|pt)?(sex|gender|geschlecht|sexo|sexe)(male|female|man|woman|mf)?|(is)?(fe)?male", "category"),
}
COMPARATORS = {
    "apache": r"apache(ii|iii|iv|[234])?(score)?",
    "aps": r"aps(iii|3)?",
    "saps": r"saps(i|ii|iii|[123])?(score)?",
    "news": r"news2?(score)?",
    "mews": r"mews(score)?",
}


def is_named(pattern: str, column: Column) -> bool:
    return any(re.fullmatch(pattern, squashed(label)) for label in column.labels)


def has_word(pattern: str, column: Column) -> bool:
    return any(re.fullmatch(pattern, word) for word in words_of(column.name))


def named(pattern: str, columns: Iterable[Column]) -> list[Column]:
    return [column for column in columns if is_named(pattern, column)]


def first_named(pattern: str, columns: Iterable[Column]) -> Column | None:
    return next(iter(named(pattern, columns)), None)
