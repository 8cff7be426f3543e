"""Follows one run, works out how it ended, records that, and has people told."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from sepsimart.orchestration.releases.attempts import messages
from sepsimart.orchestration.releases.attempts.recipients import Recipients
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.errors import ExportError, without_data
from sepsimart.python_assets.stopping import is_stopping
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.attempts import INTERRUPTED, Attempt, now, open_log, read_attempts
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE


def to_stderr(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr, flush=True)


@dataclass
class Report:
    out: Path
    earlier: Attempt | None
    attempt: Attempt = field(default_factory=Attempt)
    recipients: Recipients | None = None
    failure: BaseException | None = None
    failed_checks: dict[str, str] = field(default_factory=dict)
    """The description of each check that blocked the release, by name."""

    def begin(self, study: Study) -> None:
        self.attempt.study = study.name
        self.recipients = Recipients(self.out, study.name, study.notify)
        # A killed run could not notify anyone. Do it at the start, in case this run is killed too.
        if self.earlier and self.earlier.status == "interrupted":
            self.recipients.tell_of_trouble(messages.interrupted(self.earlier))

    def take_outcome(self, draft: Draft) -> None:
        self.failure = draft.failure
        if draft.is_published:
            self.attempt.status, self.attempt.release_id = "published", draft.release_id
        elif draft.previous:
            self.attempt.release_id = draft.previous.release_id
        if draft.reason_to_skip:
            self.attempt.status, self.attempt.cause = "unchanged", self.attempt.cause or draft.reason_to_skip
        # A full disk leaves the working database unusable.
        with suppress(duckdb.Error):
            checks = "select name, description from (from input_checks union from result_checks)"
            self.failed_checks = dict(
                draft.database.connection.execute(f"{checks} where blocking and not passed").fetchall()
            )

    def conclude(self) -> None:
        attempt, failure = self.attempt, self.failure
        attempt.finished_at, attempt.failed_checks = now(), sorted(self.failed_checks)
        if failure is None and attempt.went_well:
            return
        if not isinstance(failure, Exception) or is_stopping():
            attempt.status, attempt.cause = "interrupted", INTERRUPTED
            return
        attempt.status = (
            "export_failed" if isinstance(failure, ExportError) else "blocked" if self.failed_checks else "failed"
        )
        # Cut off the traceback, and the text that SEPSIMART_DEBUG adds, which may quote patient data.
        attempt.cause = str(without_data(failure, "Preparing the run")).partition(" Please report this fault.")[0]

    def notify(self, study_file: Path) -> None:
        attempt = self.attempt
        if attempt.status == "interrupted":  # it has seconds to stop, so the next run tells of it
            return
        recipients = self.recipients or Recipients.of_broken_study(self.out, study_file)
        if attempt.went_well:
            recipients.tell_of_recovery(messages.recovered(attempt))
        else:
            recipients.tell_of_trouble(messages.trouble(attempt, self.failure, self.failed_checks))
        if attempt.went_well or attempt.status == "export_failed":
            recipients.tell_of_new_drift(attempt)
        attempt.notify_error = "\n".join(recipients.problems) or None


@contextmanager
def reported(study_file: Path, out: Path, warn: Progress) -> Iterator[Report]:
    earlier = next(reversed(read_attempts(out)), None)
    report = Report(out, earlier)
    # A mistyped command should not leave a folder behind.
    is_wanted = bool(earlier) or study_file.is_file() or (out / WAREHOUSE).exists()
    with open_log(out, warn) if is_wanted else nullcontext(lambda attempt: None) as write:
        write(report.attempt)
        try:
            yield report
        except GeneratorExit:  # one of the ways in which Dagster closes a resource
            raise
        except BaseException as error:
            report.failure = error
            raise
        finally:
            report.conclude()
            write(report.attempt)
            try:
                report.notify(study_file)
            except Exception as error:
                report.attempt.notify_error = f"notify: sepsimart failed with {type(error).__name__}."
            if report.attempt.notify_error:
                warn(report.attempt.notify_error)
                write(report.attempt)
