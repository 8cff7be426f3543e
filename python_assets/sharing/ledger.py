"""Remembers the counts that are shown, so that no later table shows one that differs from them by a few stays."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import isnan, nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.sharing.cells import Ladder, Point, any_small, shown_outcomes

MAIN = "the analysis sets"


class Group(NamedTuple):
    n_stays: float
    n_events: float = nan

    def clashes_with(self, other: "Group") -> bool:
        stays, events = self.n_stays - other.n_stays, self.n_events - other.n_events
        can_be_nested = events * (stays - events) >= 0
        return any_small(stays) or (can_be_nested and any_small(events, stays - events))


def groups_of(rows: pd.DataFrame) -> list[Group]:
    return list(map(Group, rows["n_stays"], rows["n_events"]))


def total_of(groups: Sequence[Group]) -> Group:
    return Group(sum(group.n_stays for group in groups), sum(group.n_events for group in groups))


class Ledger:
    """First come, first shown. A topic holds groups that may lie within each other, such as all that have a marker."""

    def __init__(self) -> None:
        self._topics: defaultdict[Hashable, set[Group]] = defaultdict(set)
        self._sizes: set[float] = {0}
        self._pairs: set[Group] = {Group(0, 0)}
        self._cuts: defaultdict[tuple[str, Point], Ladder] = defaultdict(Ladder)

    def admit(self, topic: Hashable, *parts: Group) -> tuple[bool, bool]:
        """Allows sets of stays that do not overlap, and their sum. Says whether their stays, and events, are shown."""
        bare, fitted = [Group(part.n_stays) for part in parts], []
        for groups in ([total_of(bare)], [total_of(parts)], bare, parts):
            with_sum = [*groups, total_of(groups)]
            fitted.append(all(self._fits(group, MAIN) and self._fits(group, topic) for group in with_sum))
            if fitted[-1]:
                self._topics[topic].update(with_sum)
                self._sizes.update(group.n_stays for group in with_sum)
                self._pairs.update(group for group in with_sum if not isnan(group.n_events))
        return fitted[-2], fitted[-1] and not isnan(total_of(parts).n_events)

    def admit_within(self, topic: Hashable, group: Group) -> bool:
        """For a part of the cohort, which is held against the other counts of that part alone."""
        if fits := self._fits(group, topic):
            self._topics[topic].add(group)
        return fits

    def shows(self, group: Group) -> tuple[bool, bool]:
        """Whether the stays of an admitted set can be shown, and whether its events can."""
        return group.n_stays in self._sizes, group in self._pairs

    def shows_sizes(self, n_stays: "pd.Series[float]") -> Flags:
        return n_stays.isin(self._sizes).to_numpy()

    def shows_events(self, rows: pd.DataFrame) -> Flags:
        return np.array([group in self._pairs for group in groups_of(rows)], dtype=bool)

    def partition(
        self, rows: pd.DataFrame, topics: Sequence[Hashable], ranking: str = "", total: tuple[bool, bool] | None = None
    ) -> tuple[Flags, Flags]:
        """The rows whose stays, and whose events, can be shown. With `ranking`, they are in order of that scorer."""
        groups = groups_of(rows)
        stays, events = (rows[name].to_numpy(dtype=float) for name in ("n_stays", "n_events"))
        named = list(zip(topics, groups, strict=True))
        no_stays = np.array([not self.admit_within(topic, Group(group.n_stays)) for topic, group in named])
        no_events = np.array([not self.admit_within(topic, group) for topic, group in named])
        edges = list(zip(np.r_[0, events.cumsum()], np.r_[0, (stays - events).cumsum()], strict=True))
        ladder = self._cuts[ranking, edges[-1]] if ranking else Ladder()
        clashes = np.array([not ladder.fits(edge) for edge in edges])
        hidden = (no_stays, no_events | clashes[:-1] | clashes[1:])
        shown = shown_outcomes(stays, events, hidden, total or self.shows(total_of(groups)))
        ladder.points += [edge for i, edge in enumerate(edges) if shown[1][:i].all() or shown[1][i:].all()]
        return shown

    def note_cut(self, scorer: str, total: Point, below: Point) -> None:
        """A cut that is shown elsewhere, by the events and non-events below it."""
        self._cuts[scorer, total].points.append(below)

    def cuts(self, scorer: str, total: Point) -> list[Point]:
        """The events and non-events on either side of each cut that a partition by this scorer has shown."""
        points = self._cuts[scorer, total].points
        return [*points, *((total[0] - events, total[1] - others) for events, others in points)]

    def _fits(self, group: Group, topic: Hashable) -> bool:
        is_small = any_small(group.n_stays, group.n_events, group.n_stays - group.n_events)
        return not is_small and not any(group.clashes_with(other) for other in self._topics[topic])
