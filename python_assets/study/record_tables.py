"""The parts of `records` that map a hospital's own files: their columns, and the codes of each concept."""

from sepsimart.python_assets.study.section import Codes, Name, Names, Section
from sepsimart.python_assets.study.settings import TimeZone
from sepsimart.python_assets.study.sources import DateColumns, Source


class Concept(Section):
    """Where the records hold a measurement, a drug or a kind of ventilation."""

    codes: Names = []
    """Its codes. For MIMIC-IV and MEDS they replace the item ids that sepsimart knows."""
    unit: Name | None = None
    """The unit of the rows that name none."""
    unit_spellings: dict[Name, Name] = {}
    """What the file's own spellings or codes of units mean, as {spelling: unit}."""
    missing: Codes = []
    """More spellings of "missing" for these readings alone."""


class RecordStays(Source):
    """A table with one row per stay in intensive care."""

    id: Name
    """The column with the stay's id. Every other table has it too."""
    patient: Name | None = None
    """The column with the person's id."""
    independent: bool = False
    """True if every row is a different person, although a column that looks like a person's id repeats."""
    admission: Name | None = None
    """The column with the hospital admission's id, where one admission can have several stays."""
    admitted_at: DateColumns
    """The column with the start of the stay, or [date column, time column]."""
    discharged_at: DateColumns
    """The column with its end; blank while it goes on."""
    left_hospital_at: DateColumns | None = None
    """The column with the end of the hospital admission, alive or dead."""
    died_at: DateColumns | None = None
    """The column with the date or time of death; blank for the living."""
    last_contact: DateColumns | None = None
    """The column with the last date on which the patient was known to be alive."""
    weight: Name | None = None
    """The column with the weight in kg, for drug rates that are not per kg."""
    timezone: TimeZone | None = None
    """The zone of the times that name none, such as Europe/Berlin, in all of the tables."""
    keep: dict[Name, Codes] = {}
    """The rows to use, as {column: [values]}."""


class Episodes(Source):
    """A table of things that were given or done during a stay."""

    id: Name
    """The column with the stay's id."""

    @property
    def columns(self) -> dict[str, DateColumns | None]:
        """By column of raw_episodes, the file's column."""
        keys = {"start": "start time", "end": "end", "code": "code", "rate": "rate", "unit": "unit"}
        keys |= {"weight": "weight", "name": "drug specimen", "route": "route"}
        given = dict(self)
        return {column: next(filter(None, map(given.get, names.split())), None) for column, names in keys.items()}


class Infusions(Episodes):
    """A row per drug and period at one rate."""

    start: DateColumns
    """The column with the start."""
    end: DateColumns
    """The column with the end; blank while it goes on."""
    code: Name
    """The column that names the drug."""
    rate: Name
    """The column with the rate."""
    unit: Name | None = None
    """The column with the rate's unit, such as mcg/kg/min or mg/h."""
    weight: Name | None = None
    """The column with the dosing weight in kg. By default the weight in the stays."""


class Ventilation(Episodes):
    """A row per episode of ventilation."""

    start: DateColumns
    """The column with the start."""
    end: DateColumns
    """The column with the end; blank while it goes on."""
    code: Name | None = None
    """The column with the kind of ventilation. Without it, every episode is invasive."""


class Antibiotics(Episodes):
    """A row per order of an antibiotic."""

    start: DateColumns
    """The column with the time of the first dose."""
    end: DateColumns | None = None
    """The column with the end of the order."""
    drug: Name
    """The column with the drug's name."""
    route: Name | None = None
    """The column with the route, by which eye drops and other local treatments are left out."""
    has_other_drugs: bool = False
    """True if the file lists other drugs too. The antibiotics are then told by their names and routes."""


class Cultures(Episodes):
    """A row per culture that was taken, whatever its result."""

    time: DateColumns
    """The column with the date or time at which it was taken."""
    specimen: Name | None = None
    """The column with the kind of specimen."""
