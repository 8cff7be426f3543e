"""The banner on every page: how the last refresh ended, and how old the release is."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sepsimart.python_assets.display.blocks import Block, Callout, Text
from sepsimart.python_assets.warehouse.attempts import Attempt

_ENDINGS = {
    "published": "published a release",
    "unchanged": "found that nothing had changed",
    "blocked": "was blocked",
    "failed": "failed",
    "export_failed": "could not write an export",
    "interrupted": "was interrupted",
}


def banner(attempts: Sequence[Attempt], shown: tuple[str, datetime] | None, now: datetime) -> Iterator[Block]:
    """The banner's blocks. `shown` is the id and the time of the release on the page, if there is one."""
    last = next((attempt for attempt in reversed(attempts) if attempt.status != "running"), None)
    facts = [f"This release was built {_ago(shown[1], now)}."] if shown else []
    if shown and last and last.release_id and shown[0] < last.release_id:
        facts.append(f"It was put back in place of release {last.release_id}.")
    if any(attempt.status == "running" for attempt in attempts):
        facts.append("A refresh is running now.")
    if not last:
        if facts:
            yield Text(" ".join(facts))
        return
    when = _ago(datetime.fromisoformat(last.started_at), now)
    ending = f"The last refresh, {when}, {_ENDINGS.get(last.status, last.status)}."
    if last.went_well:
        repair = [last.cause] if last.cause and last.status == "published" else []
        yield Text(" ".join([ending, *repair, *facts]))
    else:
        yield Callout(" ".join([ending, *facts]), (last.cause or "").splitlines(), "warning")
    if last.notify_error:
        yield Callout("Notifications are not getting through.", last.notify_error.splitlines(), "warning")


def _ago(then: datetime, now: datetime) -> str:
    minutes = int((now - then).total_seconds() / 60)
    if minutes < 0:
        return f"on {then:%d %B %Y at %H:%M} UTC by a clock that was ahead of this one"
    for unit, length, from_count in (("day", 1440, 2), ("hour", 60, 1), ("minute", 1, 1)):
        if (count := minutes // length) >= from_count:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
