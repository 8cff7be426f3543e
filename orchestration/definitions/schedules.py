"""A study for a Dagster deployment: its job, its cron schedule, and a sensor on its input files."""

import hashlib
import json
import time
from pathlib import Path

import dagster as dg

from sepsimart.orchestration.definitions.assets import study_assets
from sepsimart.orchestration.definitions.job import study_definitions
from sepsimart.orchestration.definitions.names import job_name
from sepsimart.orchestration.definitions.resource import BuildResource, LoadedStudy
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.digest import study_digest, study_files
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study_file import load_study

QUIET_SECONDS = 60


def scheduled_definitions(study: Study, out: Path, *, served_since: float | None = None) -> dg.Definitions:
    """The study's definitions.

    `served_since` is when `sepsimart serve` started, and None in the user's own deployment.
    """

    @dg.sensor(
        name=f"{study.slug}_inputs_changed",
        job_name=job_name(study),
        default_status=dg.DefaultSensorStatus.RUNNING,
        description=f"Refreshes once the study's files have changed and then stayed the same for {QUIET_SECONDS} s.",
    )
    def inputs_changed(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        return watch_inputs(study.file, context.cursor, time.time(), served_since)

    assets = study_assets(study)
    build = BuildResource.configure_at_launch(loaded=LoadedStudy(study, out, assets, owns_process=bool(served_since)))
    # The executor is that of a run from the asset graph. In the user's own deployment it is theirs to choose.
    executor = dg.in_process_executor if served_since else None
    triggers = dg.Definitions(schedules=_schedules(study), sensors=[inputs_changed], executor=executor)
    return dg.Definitions.merge(study_definitions(study, assets, build), triggers)


def watch_inputs(
    study_file: Path, cursor: str | None, now: float, served_since: float | None = None
) -> dg.SensorResult:
    """One tick of the sensor. An export may take minutes to write, so it waits until the files have stopped changing.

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
