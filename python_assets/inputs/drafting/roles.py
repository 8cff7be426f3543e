"""Recognises the columns that are not markers: ids, outcomes, times, covariates and existing scores."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sepsimart.python_assets.inputs.drafting.markers import squashed
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample

# Each is matched against a whole name, without its case, spaces and punctuation.
PATIENT = r"(patient|subject|person|participant|pat|pt)(id|no|nr|number|num)?|pid|mrn|nhsnumber"
STAY = r"(icu)?(stay|admission|hadm|encounter|visit|episode|case|record|study|fall)(id|no|nr|number|num)|id|stay"
TIME_ZERO = r"(icu|hospital)?(admi(t|tted|ssion)|arrival|onset)(date|time|datetime|at)?|dateofadmission|intime|timezero"
FOLLOW_UP = r"t|d?time|days|(follow|fu|surv).*(time|days)|followup|survival|(days|time)to(death|event)|daysfollowed"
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
CODE = r"(item|test|lab|loinc|concept|analyte|parameter|variable|marker|component)(id|code|name)?|code|label"
VALUE = r"valuenum|numericvalue|valueasnumber|(lab)?(value|result)"
UNIT = r"(value|result)?(units?|uom)"
WHEN = r"(chart|sample|collection|collected|result|measured|taken)?(time|date|datetime|timestamp|at)|hours?|iculos"

_DEATH = "death|died|dead|mortal|expire|deceased|exitus|verstorben|fallecido|deces"
_SURVIVAL = "surviv|alive"
_OTHER_OUTCOME = "outcome|event|sepsis|vitalstatus|dischargestatus|disposition|^status$|^label$"
_DEAD_CODE = f"{_DEATH}|nonsurviv|notsurviv"
_YES, _NO = {"1", "yes", "y", "true", "t", "ja", "si", "oui"}, {"0", "no", "n", "false", "f", "nein", "non"}
_MAX_CODES = 6


def named(pattern: str, columns: Iterable[Column]) -> list[Column]:
    return [column for column in columns if any(re.fullmatch(pattern, squashed(label)) for label in column.labels)]


def id_columns(sample: Sample) -> tuple[Column | None, Column | None]:
    """The stay's id, which every row has and next to none repeats, and the patient's where that is another."""
    patients = named(PATIENT, sample.columns)
    candidates = [*named(STAY, sample.columns), *patients]
    stay = next((c for c in candidates if c.cells.is_unique and len(c.cells) == sample.n_rows), None)
    stay = stay or next((c for c in named(STAY, sample.columns) if c.cells.nunique() >= 0.9 * sample.n_rows), None)
    return stay, next((column for column in patients if column is not stay), None)


@dataclass(frozen=True)
class OutcomeCandidate:
    column: Column
    counts: dict[str, int]
    positive: Sequence[str]
    """Empty where the codes do not say which is the event."""

    @property
    def negative(self) -> list[str]:
        return [code for code in self.counts if code not in self.positive] if self.positive else []


def code_counts(column: Column) -> dict[str, int]:
    """Empty unless the column holds a few short codes that recur, which are then nobody's own values."""
    codes = column.cells.str.lower().str.replace(r"[.,]0+$", "", regex=True)
    counts = {str(code): int(n) for code, n in codes.value_counts().sort_index().items()}
    is_coded = 2 <= len(counts) <= min(_MAX_CODES, len(codes) / 2)
    return counts if is_coded and all(re.fullmatch(r"-?\d{1,3}|\D{1,30}\d?", code) for code in counts) else {}


def outcome_candidates(columns: Sequence[Column]) -> list[OutcomeCandidate]:
    """Deaths first, and among them the best recorded."""
    deaths = sorted(named(f".*({_DEATH}|{_SURVIVAL}).*", columns), key=lambda column: -len(column.cells))
    by_name = {column.name: column for column in (*deaths, *named(f".*({_OTHER_OUTCOME}).*", columns))}
    coded = ((column, code_counts(column)) for column in by_name.values())
    return [OutcomeCandidate(column, counts, _events(column, counts)) for column, counts in coded if counts]


def _events(column: Column, counts: dict[str, int]) -> list[str]:
    if dead := [code for code in counts if re.search(_DEAD_CODE, squashed(code))]:
        return dead if len(dead) < len(counts) else []
    name = squashed(column.name)
    yes = _NO if re.search(_SURVIVAL, name) and not re.search(_DEAD_CODE, name) else _YES
    return [code for code in counts if code in yes] if counts.keys() <= _YES | _NO else []
