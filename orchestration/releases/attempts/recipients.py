"""Sends messages to the study's `notify` addresses, and remembers what each has been told."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from sepsimart.orchestration.releases.attempts.messages import Message, new_drift
from sepsimart.python_assets.disk import write_whole
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.loading import read_content
from sepsimart.python_assets.study.notify import Addresses, service_of, unlogged
from sepsimart.python_assets.suppression.source import Source
from sepsimart.python_assets.warehouse.attempts import Attempt
from sepsimart.python_assets.warehouse.connection import open_release
from sepsimart.python_assets.warehouse.workspace import NOTIFIED, WAREHOUSE


@dataclass
class Told:
    awaits_recovery: bool = False
    drift: list[str] = field(default_factory=list)


@dataclass
class Remembered:
    study: str = "a study"
    told: dict[str, Told] = field(default_factory=dict)
    """Keyed by the address as the study file has it, which leaves out its secrets."""


class Recipients:
    """The study's addresses.

    A message counts as told only once it is delivered, so the next run sends a lost one again.
    """

    def __init__(self, out: Path, study: str, addresses: list[str]) -> None:
        self.out, self.study, self.addresses = out, study, addresses
        self._problems: dict[str, str] = {}
        # Check each address now, so that a missing secret is reported before a message has to be sent.
        for address in addresses:
            self._send(address, None)

    @classmethod
    def of_broken_study(cls, out: Path, study_file: Path) -> Self:
        """For a study that does not load: the file's addresses if those can be read, and else the last run's."""
        with suppress(InputError, KeyError, ValueError):
            content = read_content(study_file)
            return cls(out, str(content["name"]), TypeAdapter(Addresses).validate_python(content["notify"]))
        remembered = _recall(out)
        return cls(out, remembered.study, list(remembered.told))

    @property
    def problems(self) -> list[str]:
        numbered = enumerate(self.addresses, start=1)
        return [f"notify {n}: {self._problems[address]}" for n, address in numbered if address in self._problems]

    def tell_of_trouble(self, message: Message) -> None:
        told = _recall(self.out).told
        for address in self.addresses:
            self._send(address, message)
            told.setdefault(address, Told()).awaits_recovery = True
        self._remember(told)

    def tell_of_recovery(self, message: Message) -> None:
        told = self._told()
        for address, state in told.items():
            state.awaits_recovery = state.awaits_recovery and not self._send(address, message)
        self._remember(told)

    def tell_of_new_drift(self, attempt: Attempt) -> None:
        """Name the variables that have drifted since the last message.

        One that recovers and drifts again is named again.
        """
        if not self.addresses:
            return
        with open_release(self.out / WAREHOUSE) as warehouse:
            # Leave out variables of so few patients that a shareable export would hide their drift.
            rows = warehouse.execute(
                "select distinct kind, name from drift where drifted and least(n_training, n_stays) >= ? order by all",
                [Source(warehouse.table).min_stays],
            ).fetchall()
        drifted, told = [f"{kind} {name}" for kind, name in rows], self._told()
        for address, state in told.items():
            new = [name for name in drifted if name not in state.drift]
            is_told = not new or self._send(address, new_drift(attempt, new))
            state.drift = [name for name in drifted if is_told or name not in new]
        self._remember(told)

    def _told(self) -> dict[str, Told]:
        told = _recall(self.out).told
        return {address: told.get(address, Told()) for address in self.addresses}

    def _remember(self, told: dict[str, Told]) -> None:
        # At worst a message is sent twice. A full disk is reported by the run itself.
        with suppress(OSError):
            if told:
                write_whole(self.out / NOTIFIED, json.dumps(asdict(Remembered(self.study, told))), 0o640)
            else:
                (self.out / NOTIFIED).unlink(missing_ok=True)

    def _send(self, address: str, message: Message | None) -> bool:
        """Send the message, and return whether it was delivered. Without a message, only check the address."""
        from apprise import Apprise, NotifyFormat

        try:
            service = service_of(address)
        except ValueError as error:
            self._problems[address] = f"{error}."
            return False
        if message is None:
            return True
        title = " ".join(f"sepsimart, {self.study}: {message.subject}".split())
        with unlogged():
            if Apprise(service).notify("\n".join(message.lines), title, message.tone, NotifyFormat.TEXT):
                return True
        self._problems[address] = (
            f'the message "{message.subject}" was not delivered ({service.service_name}). '
            "To see why, run: apprise -vv -b test ADDRESS"
        )
        return False


def _recall(out: Path) -> Remembered:
    try:
        return TypeAdapter(Remembered).validate_json((out / NOTIFIED).read_bytes())
    except (OSError, ValueError):
        return Remembered()
