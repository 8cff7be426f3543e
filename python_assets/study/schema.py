"""The whole study file, and the rules that span its parts."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from zlib import crc32

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.study.baselines import Baselines
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.cohort import (
    ComparatorMapping,
    CovariateMapping,
    MarkerMapping,
    Measurements,
    Outcome,
    Stays,
)
from sepsimart.python_assets.study.concepts import COMPUTED
from sepsimart.python_assets.study.course import Course
from sepsimart.python_assets.study.criteria import Criterion, criterion_problems
from sepsimart.python_assets.study.exports import Export
from sepsimart.python_assets.study.frozen import TrainingStudy
from sepsimart.python_assets.study.kinetics import Kinetics
from sepsimart.python_assets.study.marker_rules import StudyMarkers
from sepsimart.python_assets.study.models import Models
from sepsimart.python_assets.study.notify import Addresses
from sepsimart.python_assets.study.own_dbt import DbtFolder
from sepsimart.python_assets.study.own_scorers import OwnScorers, code_files
from sepsimart.python_assets.study.records import Records
from sepsimart.python_assets.study.section import Label, Name, Names, Section, as_list
from sepsimart.python_assets.study.settings import (
    Cron,
    Gates,
    HoldoutRule,
    IndexSettings,
    Releases,
    Resources,
    TimeZone,
    Validation,
)
from sepsimart.python_assets.study.sources import Source

Settings = TypeVar("Settings", bound=Section)
MAX_MARKERS = 500
MAX_SCENARIOS = 30


class Study(Section):
    """One cohort and one outcome: the keys that are read outside the analyses.

    `study_file.load_study` returns a subclass, which also has the settings and the rules of every analysis.
    """

    name: Name
    """The study's name."""
    records: Records | None = None
    stays: Stays
    measurements: Measurements | None = None
    outcome: Outcome = Field(default_factory=Outcome.model_construct)
    """Required, unless `model` is given."""
    markers: dict[Name, MarkerMapping] = Field(max_length=MAX_MARKERS)
    """The panel, by catalogue name or by a name of your own."""
    covariates: dict[Name, CovariateMapping] = Field({}, max_length=MAX_MARKERS)
    """Variables for Cox regression, the learners and subgroups; never for the index."""
    comparators: dict[Name, ComparatorMapping] = Field({}, max_length=MAX_MARKERS)
    """Existing scores to be compared with."""
    cohort: list[Criterion] = Field([], max_length=50)
    """The criteria that a stay must meet, in order."""
    scorers: OwnScorers = {}
    """Your own scorers, each "file.py:function" or "module:function". A run then runs that code."""
    labels: dict[Name, Label] = {}
    """By marker, covariate or scorer, what the dashboard, the report and the summary call it."""
    display_units: dict[Name, Label] = {}
    """By marker, covariate or comparator, the unit that people read it in. Stored values stay canonical."""
    subgroups: Names = []
    """Covariates to report performance by."""
    analyses: list[str] | None = None
    """What to run. By default `index`, and `survival` where there is follow-up. With `records` it may be empty."""
    index: IndexSettings = IndexSettings()
    validation: Validation = Validation()
    baselines: Baselines = Baselines()
    kinetics: Kinetics = Kinetics()
    models: Models = Models()
    course: Course = Course()
    model: str | None = Field(None, min_length=1)
    """A file from `sepsimart freeze`. The study then scores with it and fits nothing."""
    scenarios: dict[Name, dict[str, Any]] = Field({}, max_length=MAX_SCENARIOS, repr=False)
    """By name, part of a study to merge over this one: another horizon, outcome, window, panel or cohort. Mappings
    merge by key, a list replaces a list, and null removes a key."""
    gates: Gates = Gates()
    dbt: str | None = Field(None, min_length=1)
    """A folder with your own dbt `models`, `tests`, `macros` and `seeds`. The study then runs that code."""
    expectations: dict[Name, str] = {}
    """By published table, a Great Expectations suite as a JSON file. A failure blocks the release."""
    resources: Resources = Resources()
    releases: Releases = Releases()
    export: Annotated[list[Export], BeforeValidator(as_list)] = []
    """Where each release is exported to."""
    notify: Addresses = Field([], repr=False)
    """Apprise addresses to tell of a blocked or failed refresh, of recovery and of new drift."""
    schedule: Cron | None = None
    """When `sepsimart serve` refreshes the study, as a cron expression."""
    timezone: TimeZone = "UTC"
    """The schedule's time zone, such as Europe/Rome."""

    _file: Path = PrivateAttr(Path("study.yml"))
    _frozen: TrainingStudy | None = PrivateAttr(None)
    _scenario_studies: dict[str, "Study"] = PrivateAttr({})

    def model_post_init(self, context: Any, /) -> None:
        self._frozen = context

    @property
    def frozen(self) -> TrainingStudy | None:
        """What the file `model` holds. `load_study` reads it, and hands it over as the validation's context."""
        return self._frozen

    @property
    def file(self) -> Path:
        """Where the study was read from. Its paths are relative to this file."""
        return self._file

    @property
    def scenario_studies(self) -> dict[str, "Study"]:
        """By scenario, the study that it stands for."""
        return self._scenario_studies

    @cached_property
    def dbt_folder(self) -> DbtFolder | None:
        """The folder under `dbt`. Its digest is taken once, so that an edit during a run counts for the next."""
        return DbtFolder.read(self.file.parent / self.dbt) if self.dbt else None

    @cached_property
    def scorer_code(self) -> list[bytes]:
        """The files behind `scorers`. They are read once, so that an edit during a run counts for the next."""
        return [file.read_bytes() for named in self.scorers.items() for file in code_files(*named, self.file)]

    @cached_property
    def suites(self) -> dict[str, bytes]:
        """The files under `expectations`, by table. They are read once, so that a run and its digest agree."""
        try:
            return {table: (self.file.parent / file).read_bytes() for table, file in self.expectations.items()}
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be opened ({error.strerror}). Check `expectations`.") from None

    @property
    def slug(self) -> str:
        """The name in the characters that Dagster and a folder accept."""
        slug = re.sub(r"[^A-Za-z0-9]+", "_", self.name).strip("_")[:60] or "study"
        return slug if self.name.isascii() else f"{slug}_{crc32(self.name.encode()):08x}"

    @property
    def only_derives(self) -> bool:
        """Whether the study stops at the clinical tables and the cohort, and scores nothing."""
        return self.analyses == []

    @property
    def needs_sepsis(self) -> bool:
        return self.outcome.derived in ("sepsis3", "septic_shock") or any(step.sepsis3 for step in self.cohort)

    @property
    def sources(self) -> dict[str, Source]:
        if self.records:
            return self.records.sources
        return {"stays": self.stays, **({"measurements": self.measurements} if self.measurements else {})}

    @property
    def reads_catalogue(self) -> bool:
        return not self.records and any(source.is_in_catalogue for source in self.sources.values())

    @property
    def visits(self) -> list[frozenset[str]]:
        """The visits of the stays that are read, each with its labels. The first is that of `stays.at`."""
        named = (self.stays.at, *self._visits_by_key().values())
        return list(dict.fromkeys(frozenset(map(str.lower, labels)) for labels in named))

    def visit_number(self, labels: list[str]) -> int:
        return self.visits.index(frozenset(map(str.lower, labels))) if labels else 0

    def _visits_by_key(self) -> dict[str, list[str]]:
        parts = ("markers", "covariates", "comparators")
        named = {f"{key}.{name}": mapping.at for key in parts for name, mapping in getattr(self, key).items()}
        return {key: labels for key, labels in {"outcome": self.outcome.at, **named}.items() if labels}

    @property
    def variables(self) -> list[str]:
        """The names of the markers, covariates and comparators, a frozen model's included."""
        parts = (self, self.frozen) if self.frozen else (self,)
        return [name for part in parts for name in (*part.markers, *part.covariates, *part.comparators)]

    @property
    def cohort_models(self) -> list[str]:
        """The user's dbt models that criteria name."""
        return sorted({criterion.model for criterion in self.cohort if criterion.model})

    @property
    def counts_readings(self) -> bool:
        """Whether the number of readings is a comparator. A study can map a count of its own under that name."""
        codes = (code for marker in self.markers.values() for code in marker.codes)
        return any(not code.startswith(COMPUTED) for code in codes) and "n_readings" not in self.comparators

    @property
    def analyses_run(self) -> list[str]:
        """The subclass adds the analyses' defaults, and allows for a frozen model."""
        return self.analyses_named or ["index"]

    @property
    def analyses_named(self) -> list[str]:
        """Those in `analyses`. The trajectories of `course` include the index's, so that comes with it."""
        named = self.analyses or []
        return ["index", *named] if "course" in named and "index" not in named else named

    @property
    def reads_covariates(self) -> bool:
        """Whether any scorer may."""
        return self.runs("models") or self.runs("course") or bool(self.scorers)

    @property
    def sets_stays_aside(self) -> bool:
        """Whether there is a holdout. The learners need one, and `course` has one where the study names it."""
        return self.runs("models") or (self.runs("course") and "holdout" in self.validation.model_fields_set)

    def runs(self, analysis: str) -> bool:
        return analysis in self.analyses_run

    def settings(self, kind: type[Settings]) -> Settings:
        """An analysis's settings, by their class."""
        return next(value for _, value in self if isinstance(value, kind))

    @property
    def analysis_set(self) -> str:
        """The stays that are evaluated. The learners take every known outcome; the index needs 60% of the panel."""
        return "outcome_known" if self.runs("models") or self.runs("course") else "index"

    def marker(self, name: str) -> Marker:
        """The catalogue's entry, with this study's overrides; or the frozen model's."""
        if self.frozen and name in self.frozen.markers:
            return self.frozen.marker(name)
        return self.marker_rules.marker(name)

    @property
    def marker_rules(self) -> StudyMarkers:
        return StudyMarkers(self.markers, self.measurements)

    @property
    def mapped_panel(self) -> list[str]:
        return [name for name, mapping in self.markers.items() if mapping.panel]

    @property
    def panel(self) -> tuple[Marker, ...]:
        """The markers to analyse, by name, so that their order in the file changes no result."""
        return tuple(map(self.marker, sorted(self.frozen.markers if self.frozen else self.mapped_panel)))

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if problems := list(self._problems()):
            raise ValueError("\n".join(problems))
        return self

    def _problems(self) -> Iterator[str]:
        yield from self.marker_rules.problems()
        variables = {**self.comparators, **self.covariates, **self.markers}
        yield from criterion_problems(self.cohort, self.stays, variables, has_dbt=bool(self.dbt))
        yield from self._source_problems()
        yield from self._visit_problems()
        yield from self._name_problems()
        yield from self._analysis_problems()
        yield from self._export_problems()

    def _source_problems(self) -> Iterator[str]:
        codes = self.marker_rules.code_counts()
        codes.update(code.lower() for mapping in self.covariates.values() for code in mapping.codes)
        for code in (code for code, n in codes.items() if n > 1):
            yield (
                f"markers: the code {code!r} is mapped twice. Keep one; for a second summary of a marker, write "
                "`{of: MARKER, take: change}` without `codes`."
            )
        if codes and not self.measurements:
            yield "measurements: needed, since some variables are mapped by `codes`."
        if self.measurements and not (codes or self.records):
            yield "measurements: no marker or covariate has `codes`; map one, or remove this part."
        if self.measurements and not self.stays.id:
            yield "stays.id: needed, to match the measurements to their stays."
        holdout = self.validation.holdout
        needs_time_zero = {
            "measurements.time": self.measurements and self.measurements.time,
            "the outcome's dates": self.outcome.is_dated or self.outcome.as_of,
            "validation.holdout.after": isinstance(holdout, HoldoutRule) and holdout.after,
        }
        if not self.stays.time_zero:
            yield from (f"stays.time_zero: needed for {use}." for use, used in needs_time_zero.items() if used)

    def _visit_problems(self) -> Iterator[str]:
        kept = {label.strip().lower() for label in self.stays.keep.get(self.stays.visit or "", ())}
        for key, labels in self._visits_by_key().items():
            visit = self.visits[self.visit_number(labels)]
            if not self.stays.visit:
                yield f"{key}.at: needs `stays.visit`, the column that names each row's visit, and `stays.at`."
            elif any(visit & other for other in self.visits if other != visit):
                yield f"{key}.at: another `at` lists some of these visits. Make the two lists the same, or separate."
            elif kept and not visit <= kept:
                yield f"{key}.at: `stays.keep` drops the rows of this visit. Remove {self.stays.visit!r} there."
        for name, mapping in (*self.markers.items(), *self.covariates.items()):
            if mapping.at and not mapping.column:
                yield f"{name}: `at` goes with `column`. Readings are chosen by `measurements.window_hours`."

    def _name_problems(self) -> Iterator[str]:
        if not (self.markers or self.only_derives):
            yield "markers: name at least one."
        elif self.markers and not self.mapped_panel:
            yield "markers: every marker has `panel: false`; keep at least one."
        for name in sorted(self.markers.keys() & self.covariates.keys()):
            yield f"covariates.{name}: a marker has this name too; rename one."
        for name in sorted({"baseline", "missing_markers"} & {*self.markers, *self.covariates}):
            yield f"{name!r} names a term of the explanations; give the variable another name."
        yield from unknown_names("subgroups", self.subgroups, self.covariates, "covariate")
        variables = [*self.markers, *self.covariates, *self.comparators]
        concepts = [name for name, _ in self.records.mapped] if self.records else []
        yield from unknown_names("gates.markers", self.gates.markers, [*variables, *concepts], "variable")
        yield from unknown_names("gates.confirmed_predictors", self.gates.confirmed_predictors, variables, "variable")
        yield from unknown_names("gates.confirmed_units", self.gates.confirmed_units, self.markers, "marker")

    def _export_problems(self) -> Iterator[str]:
        places = [(export.to.rstrip("/"), export.schema_name) for export in self.export]
        if len(set(places)) < len(places):
            yield "export: two exports have the same destination, and would replace each other."

    def _analysis_problems(self) -> Iterator[str]:
        if self.only_derives:
            if not self.records or self.frozen or self.scorers or self.scenarios:
                yield "analyses: an empty list goes with `records`, and with no `model`, `scorers` or `scenarios`."
            return
        if not (self.outcome.is_mapped or self.frozen):
            yield "outcome: this key is required, unless the study scores with a frozen `model`."
        if not (self.runs("index") or self.runs("models")):
            yield "analyses: include `index`, `models` or `course`; the others build on them."
        if self.measurements and 24 * (self.outcome.horizon_days or inf) < self.measurements.window_hours[1]:
            yield "outcome.horizon_days: predictions are made when `measurements.window_hours` ends; set a later day."


def unknown_names(key: str, named: Iterable[str], known: Iterable[str], what: str) -> Iterator[str]:
    for name in sorted(set(named) - set(known)):
        yield f"{key}: {name!r} is no {what} of this study.{did_you_mean(name, known)}"
