"""A study for a Dagster deployment: its job, its cron schedule, and a sensor on its input files."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import dagster as dg

from sepsimart.orchestration.definitions.job import job_name, study_definitions
from sepsimart.orchestration.definitions.refresh import open_draft, open_refresh, refuse_other_study
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.errors import InputError, without_data
from sepsimart.python_assets.inputs.landing.digest import study_digest, study_files
from sepsimart.python_assets.stopping import prompt_exit
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study_file import load_study

QUIET_SECONDS = 60


def scheduled_definitions(study: Study, out: Path, *, served_since: float | None = None) -> dg.Definitions:
    """`sepsimart serve` gives the time at which it started. A deployment of the user's own gives none."""

    @dg.resource(config_schema={flag: dg.Field(bool, default_value=False) for flag in ("force", "allow_shrink")})
    def build_resource(context: dg.InitResourceContext) -> Iterator[Draft]:
        flags, log = context.resource_config, context.log or dg.get_dagster_logger()
        with ExitStack() as held:
            if served_since:  # elsewhere the process may be a notebook's, which an interrupt must not end
                held.enter_context(prompt_exit())
            try:
                if _is_refresh(study, context.run):
                    opened = open_refresh(
                        study.file, out, log.info, log.warning, load=lambda _: _reloaded(study), **flags
                    )
                    draft = held.enter_context(opened)
                else:
                    draft = held.enter_context(open_draft(_reloaded(study), out, log.info))
                    refuse_other_study(study, out, draft.published)
            except Exception as error:
                failure = without_data(error, "Preparing the run")
            else:
                yield draft
                return
        raise dg.Failure(str(failure))

    @dg.sensor(
        name=f"{study.slug}_inputs_changed",
        job_name=job_name(study),
        default_status=dg.DefaultSensorStatus.RUNNING,
        description=f"Refreshes once the study's files have changed and then stayed the same for {QUIET_SECONDS} s.",
    )
    def inputs_changed(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        return watch_inputs(study.file, context.cursor, time.time(), served_since)

    definitions = study_definitions(study, build_resource)
    triggers = dg.Definitions(schedules=_schedules(study), sensors=[inputs_changed])
    return dg.Definitions.merge(definitions, triggers)


def _is_refresh(study: Study, run: dg.DagsterRun | None) -> bool:
    """A run of the first assets alone, or of the exports, was never meant to publish."""
    return not (run and run.asset_selection) or dg.AssetKey([study.slug, "release"]) in run.asset_selection


def watch_inputs(
    study_file: Path, cursor: str | None, now: float, served_since: float | None = None
) -> dg.SensorResult:
    """An export may take minutes to write, so a change counts only once the files have stopped changing.

    A new start of `serve` counts as a change, which makes up for a refresh that its stop cut short or missed.
    """
    try:
        study = load_study(study_file)
        stats = [(file, file.stat()) for file in (study_file, *study_files(study))]
        seen = repr([(file, status.st_size, status.st_mtime_ns) for file, status in stats]) + study_digest(study)
    except (InputError, OSError) as error:
        seen = repr(error)  # if it lasts, a run fails on it and tells people
    signature = hashlib.sha256(f"{served_since} {seen}".encode()).hexdigest()
    state = json.loads(cursor or "{}")
    if state.get("signature") != signature:
        waiting = json.dumps({"signature": signature, "since": now})
        return dg.SensorResult(skip_reason="Waiting until the files have stopped changing.", cursor=waiting)
    if "since" not in state:
        return dg.SensorResult(skip_reason="The files have not changed.")
    if now - state["since"] < QUIET_SECONDS:
        return dg.SensorResult(skip_reason="Waiting until the files have stopped changing.")
    return dg.SensorResult(run_requests=[dg.RunRequest()], cursor=json.dumps({"signature": signature}))


def _schedules(study: Study) -> list[dg.ScheduleDefinition]:
    if not study.schedule:
        return []
    try:
        schedule = dg.ScheduleDefinition(
            name=f"{study.slug}_schedule",
            job_name=job_name(study),
            cron_schedule=study.schedule,
            execution_timezone=study.timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise InputError(
            f"{study.file}: `schedule` is no valid cron expression. Nightly at 02:30 is '30 2 * * *'."
        ) from None
    return [schedule]


def _reloaded(study: Study) -> Study:
    """A deployment may have loaded its definitions before the study file was last edited."""
    current = load_study(study.file)
    # A replaced model file needs no reload, unless it switches other steps on.
    if (current.model_dump(), current.analyses_run) != (study.model_dump(), study.analyses_run):
        raise InputError(f"{study.file} has changed since Dagster loaded it. Reload the code location.")
    return current
