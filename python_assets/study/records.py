"""The study file's `records`: raw records, from which SOFA and Sepsis-3 are derived."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from sepsimart.python_assets.study.catalogue import Take, find_unit, needs_unit, units_of
from sepsimart.python_assets.study.cohort import Measurements, Stays
from sepsimart.python_assets.study.concepts import DRUGS, VENTILATION, measured_as, rate_unit
from sepsimart.python_assets.study.record_layouts import meds_events, mimic_items, mimic_tables
from sepsimart.python_assets.study.record_tables import (
    Antibiotics,
    Concept,
    Cultures,
    Episodes,
    Infusions,
    RecordStays,
    Ventilation,
)
from sepsimart.python_assets.study.section import Interval, Name, Section
from sepsimart.python_assets.study.sources import Source, without_password

OWN_TABLES = ("stays", "readings", "infusions", "ventilation", "antibiotics", "cultures")
_PUBLISHED_STAYS = {
    "mimic_iv": {"id": "stay_id", "admitted_at": "intime", "discharged_at": "outtime"},
    # These are the columns of the ICU admissions. The end of each stay is another event.
    "meds": {"id": "icustay_id", "admitted_at": "time", "discharged_at": "time"},
}


class Records(Section):
    """Raw records, in place of `stays` and `measurements`."""

    format: Literal["mimic_iv", "meds", "tables"]
    """MIMIC-IV as it is published, its MEDS form, or a hospital's own tables."""
    path: Annotated[str, Field(min_length=1), AfterValidator(without_password)] = "."
    """A folder, relative to the study file; a DuckDB file; or a postgresql:// address."""
    definitions: Literal["published", "mimic_code"] = "published"
    """The papers' definitions, or those of mimic-code, to match the literature."""
    time_zero: Literal["icu_admission", "sepsis_onset"] = "icu_admission"
    """What hours and days count from. With the onset, the cohort is the Sepsis-3 stays."""
    window_hours: Interval = (0, 24)
    """The readings that count for a marker: from the first hour, up to but not including the second."""
    take: Take = "worst"
    """How a stay's usable readings become its value."""
    follow_up_days: float | None = Field(None, ge=0)
    """For how many days after a patient's last discharge a death would be recorded. In MIMIC-IV, 365."""
    concepts: dict[Name, Concept] = Field({}, max_length=600)
    """The codes and unit of each measurement, drug and kind of ventilation."""
    stays: RecordStays | None = None
    readings: Measurements | None = None
    infusions: Infusions | None = None
    ventilation: Ventilation | None = None
    antibiotics: Antibiotics | None = None
    cultures: Cultures | None = None

    _base: Path = PrivateAttr(Path())
    _dbt: Path | None = PrivateAttr(None)

    def model_post_init(self, context: Any, /) -> None:
        """The context is the study's folder, and its folder `dbt` if it has one."""
        self._base, self._dbt = context or (Path(), None)

    @model_validator(mode="before")
    @classmethod
    def _place_tables(cls, data: Any) -> Any:
        """A table's `path` lies inside `records.path`, and is that itself for a table of a database."""
        if not (isinstance(data, dict) and isinstance(folder := data.get("path"), str)):
            return data
        placed = dict(data)
        for key in OWN_TABLES:
            if isinstance(table := data.get(key), dict) and isinstance(path := table.get("path", ""), str):
                is_whole = "://" in path + folder or path.startswith("~/")
                placed[key] = table | {"path": (path if is_whole else path and posixpath.join(folder, path)) or folder}
        return placed

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if problems := [*self._table_problems(), *self._concept_problems()]:
            raise ValueError("\n".join(problems))
        return self

    @property
    def is_own(self) -> bool:
        return self.format == "tables"

    @property
    def days_followed(self) -> float | None:
        return 365 if self.follow_up_days is None and self.format == "mimic_iv" else self.follow_up_days

    @property
    def stay_columns(self) -> RecordStays:
        """The columns of the stays, which the published layouts fix."""
        if self.stays:
            return self.stays
        ids = {"path": self.format, "patient": "subject_id", "admission": "hadm_id"}
        return RecordStays.model_validate(ids | _PUBLISHED_STAYS[self.format])

    @property
    def as_stays(self) -> Stays:
        """The stays as any study has them, so that the same code reads and checks them."""
        shared = self.stay_columns.model_dump(include=set(Stays.model_fields))
        return Stays(**shared, time_zero=self.stay_columns.admitted_at)

    @property
    def episodes(self) -> dict[str, Episodes]:
        return {key: table for key, table in self if isinstance(table, Episodes)}

    @property
    def sources(self) -> dict[str, Source]:
        """Every table that is read, the stays first. A published layout is searched for its files."""
        if self.readings:
            return {"stays": self.as_stays, "measurements": self.readings, **self.episodes}
        if self.format == "meds":
            stays = events = meds_events(self.path, self._base)
            others = {"events": events}
        else:
            others = mimic_tables(self.path, self._base)
            stays = others.pop("icustays")
        return {"stays": self.as_stays.model_copy(update={"path": stays.path, "table": stays.table}), **others}

    @property
    def lacks_infections(self) -> str | None:
        """Why suspected infection and Sepsis-3 cannot be derived, where the study file alone shows that."""
        if self.format == "meds":
            return "MEDS has no microbiology"
        absent = [f"`records.{key}`" for key in ("antibiotics", "cultures") if self.is_own and key not in self.episodes]
        return f"the study has no {' and no '.join(absent)}" if absent else None

    @cached_property
    def mapped(self) -> list[tuple[str, Concept]]:
        """Each concept with its codes. One whose items come in several units is listed once for each."""
        items = defaultdict(list)
        for row in () if self.is_own else mimic_items(self._dbt):
            items[row["concept"], row["unit"]].append(row["item"])
        mapped = [(name, concept) for name, concept in self.concepts.items() if concept.codes]
        for (name, unit), codes in items.items():
            if not (own := self.concepts.get(name, Concept())).codes:
                mapped.append((name, own.model_copy(update={"codes": codes, "unit": own.unit or unit or None})))
        return sorted(mapped, key=lambda pair: pair[0])

    def _table_problems(self) -> Iterator[str]:
        given = [key for key in OWN_TABLES if getattr(self, key)]
        if not self.is_own and given:
            yield f"`{given[0]}` goes with `format: tables`; the layout of {self.format} is fixed."
        if self.is_own and not (self.stays and self.readings):
            yield "`format: tables` needs `stays` and `readings`."
        if self.readings and self.readings.model_fields_set & {"window_hours", "take"}:
            yield "give `window_hours` and `take` beside `format`, not under `readings`."
        if "spark-catalogue" in (self.path, *(getattr(self, key).path for key in given)):
            yield "records are not read from Spark's catalogue. Name the tables' Parquet files."
        if self.antibiotics and self.antibiotics.has_other_drugs and not self.antibiotics.route:
            yield "antibiotics: `has_other_drugs` needs `route`, to leave out eye drops and creams."
        if self.infusions and not self.concepts.keys() & DRUGS.keys():
            yield f"infusions: give the drugs' codes under `concepts`: {', '.join(DRUGS)}."
        if self.ventilation and self.ventilation.code and not self.concepts.keys() & {*VENTILATION}:
            yield f"ventilation: give the codes of {' or '.join(VENTILATION)} under `concepts`."

    def _concept_problems(self) -> Iterator[str]:
        for name in self.concepts.keys() - dict(self.mapped).keys():
            yield f"concepts.{name}: it needs `codes`."
        for name, concept in self.mapped:
            if problem := self._place_problem(name, concept) or self._unit_problem(name, concept):
                yield f"concepts.{name}: {problem}"
        # One code can hold both pressures, as 96/52.
        codes = Counter(
            code.lower() for name, its in self.mapped if not (self.is_own and name == "dbp") for code in its.codes
        )
        yield from (f"concepts: the code {code!r} is mapped twice. Keep one." for code, n in codes.items() if n > 1)

    def _place_problem(self, name: str, concept: Concept) -> str | None:
        if name in VENTILATION and not (self.ventilation and self.ventilation.code):
            return "it needs `records.ventilation`, with a `code` column."
        if self.is_own and name in DRUGS and not self.infusions:
            return "it needs `records.infusions`."
        if self.is_own and name == "gas_specimen":
            return "map only the codes of arterial gases to pao2, and remove this."
        if self.format == "mimic_iv" and not all(code.isascii() and code.isdigit() for code in concept.codes):
            return "the codes of MIMIC-IV are item ids, which are whole numbers."
        if concept.missing and not self.is_own:
            return "`missing` goes with `format: tables`. Give the marker a `range` instead."
        return None

    def _unit_problem(self, name: str, concept: Concept) -> str | None:
        table, marker = self.infusions if name in DRUGS else self.readings, measured_as(name)
        units = list(filter(None, (concept.unit, *concept.unit_spellings.values())))
        if name in DRUGS:
            unknown, choices = [unit for unit in units if not rate_unit(name, unit)], f"{DRUGS[name]}, or a multiple"
        elif marker:
            unknown = [unit for unit in units if not find_unit(marker.name, unit)]
            choices = ", ".join(unit.name for unit in units_of(marker.name))
        else:
            return None
        if unknown:
            return f"the unit {unknown[0]!r} is unknown or ambiguous for it. Use one of: {choices}."
        if table and not (concept.unit or table.unit) and (not marker or needs_unit(marker.name)):
            return f"it needs a `unit`, one of: {choices}."
        return None
