"""The order of a run: its Python steps, and the stages of the dbt project that run between them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from sepsimart.orchestration.definitions.dbt_runner import DbtProject
from sepsimart.orchestration.definitions.landing import land
from sepsimart.orchestration.releases.arrivals import note_arrivals
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.history import record_history
from sepsimart.orchestration.releases.last_release import describe_last_release
from sepsimart.orchestration.releases.recognition import recognise_training_stays
from sepsimart.python_assets.analyses.analysis import Parts, Step, Tables, all_analyses
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables, published_tables

EXPORTS = "exports"
NOT_RUN = "not_run"
STAGING_TITLE = "Parsing, converting and windowing"
PUBLISHED_LAST = ("release", "quality_checks")
_COMPARED = ("stays", "scores", "metrics", "scorers")
_STAY_VALUES = ("int_stays", "int_outcomes", "marker_values", "covariate_values", "comparator_values")

LANDING = Step(
    land,
    "Reading the files",
    [name for name, table in declared_tables().items() if table.source in ("landed", "records")],
)
LAST_RELEASE = Step(
    describe_last_release, "Looking at the last release", ["last_release", "last_coverage"], after=["raw_sources"]
)
RECOGNITION = Step(
    recognise_training_stays, "Looking for training stays", ["frozen_model", "recognised_stays"], after=_STAY_VALUES
)
ARRIVALS = Step(note_arrivals, "Noting the new stays", ["stay_arrivals"], after=[*_STAY_VALUES, "input_checks"])
HISTORY = Step(
    record_history,
    "Recording the history",
    ["release_history", "metric_history", "stay_changes"],
    after=[*_COMPARED, *(table.name for table in published_tables() if table.meta.get("parameters"))],
)


def run_scenarios(draft: Draft) -> Parts:
    from sepsimart.orchestration.scenarios.running import scenario_tables  # it follows this module's order itself

    return scenario_tables(draft)


SCENARIOS = Step(
    run_scenarios,
    "Running the scenarios",
    [name for name, table in declared_tables().items() if table.analysis == "scenarios"],
    after=["metrics", "predictions"],
)


def study_steps(study: Study) -> list[Step]:
    steps = [LANDING, LAST_RELEASE, ARRIVALS, HISTORY, *([RECOGNITION] if study.frozen else [])]
    steps += [step for analysis in all_analyses() for step in analysis.steps(study)]
    steps += [SCENARIOS] if study.scenarios else []
    written = {table for step in steps for table in step.writes} | {"input_checks", "result_checks", *PUBLISHED_LAST}
    has_records = bool(study.records)
    tables = [name for name, table in declared_tables().items() if table.starts_empty(has_records=has_records)]
    others = [name for name in tables if name not in written]
    return [*steps, Step(leave_empty, "", others, after=["raw_sources"])]


def leave_empty() -> Tables:
    """The tables of the analyses that this study does not run."""
    return {}


def group_of(step: Step) -> str:
    """The group of its assets in Dagster. An analysis's steps are grouped under its name."""
    *_, folder, _ = step.function.__module__.split(".")
    others: dict[object, str] = {
        land: "landed",
        recognise_training_stays: "cohort",
        describe_last_release: "input_gate",
        note_arrivals: "drift",
        run_scenarios: "scenarios",
        record_history: "history",
        leave_empty: NOT_RUN,
    }
    return others.get(step.function, folder)


def dbt_stages(parents: Mapping[str, Sequence[str]], steps: Sequence[Step]) -> list[list[str]]:
    """The names of the models and seeds, by how many times the flow has passed from dbt to Python before them."""
    reads = {table: step.reads for step in steps for table in step.writes} | {"input_checks": ["stays"]}

    @cache
    def stage(table: str) -> int:
        if table in parents:
            return max(map(stage, parents[table]), default=0)
        return max((stage(read) + (read in parents) for read in reads.get(table, ())), default=0)

    stages = defaultdict(list)
    for name in sorted(parents):
        stages[stage(name)].append(name)
    return [stages[number] for number in sorted(stages)]


def gated_tables(project: DbtProject, stages: Sequence[Sequence[str]]) -> list[str]:
    """The models and seeds that are built before the input gate."""
    # Under a frozen model `stays` waits for a Python step, and is in the second stage.
    staged = [*stages[0], *next(names for names in stages if "stays" in names)]
    # Everything follows from the input gate, so a needless seed of the user's there would have every scorer refitted.
    ours = [name for name in staged if name not in project.own]
    return sorted(upstream(ours, {name: project.parents[name] for name in staged}) & set(staged))


def upstream(tables: Iterable[str], reads: Mapping[str, Sequence[str]]) -> set[str]:
    """These tables, and all that they read, directly or not."""
    found, waiting = set(), list(tables)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += reads.get(name, ())
    return found
