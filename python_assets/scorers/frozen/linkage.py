"""Finds the stays of an earlier release in a later cohort, by probabilistic record linkage (Fellegi and Sunter).

An id alone proves nothing, since another hospital may use the same ones. Nor need every value agree, since results
arrive late and are corrected. So each value that agrees counts for a pair, the more the rarer it is, and each value
that differs counts against it.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from sepsimart.python_assets.arrays import Flags, Floats, Ints

VALUE_PREFIX = "value:"
UNCHANGED_SHARES = (0.9, 0.5)
"""How many of a stay's values stay as they were: nearly all as a rule, and fewer once a study takes other readings."""
_BLOCKS = 5
_MAX_CANDIDATES = 3


def link(earlier: pd.DataFrame, later: pd.DataFrame) -> Ints:
    """For each later stay, its row among the earlier ones, or -1. No row is given twice.

    Both frames have `stay` (NaN without ids), `outcome`, and columns named `value:...`, all as numbers.
    """
    values, links = _Values.of(earlier, later), np.full(len(later), -1)
    pairs = _pairs(earlier["stay"].dropna(), later["stay"].dropna())
    if len(pairs):
        same = pairs[_are_same(values, pairs)]
        links[same["later"]] = same["earlier"]
    if values.earlier.shape[1]:
        _link_by_content(values, earlier, later, links)
    return links


@dataclass(frozen=True)
class _Values:
    """Arrays of shape (stays, variables), for the variables that both sides have."""

    earlier: Floats
    later: Floats
    chance: Floats
    """For each earlier value, the share of the other stays that have it too."""

    @classmethod
    def of(cls, earlier: pd.DataFrame, later: pd.DataFrame) -> Self:
        shared = sorted(name for name in earlier.columns if name.startswith(VALUE_PREFIX) and name in later)
        shared = [name for name in shared if earlier[name].count() and later[name].count()]
        chance = np.empty((len(earlier), len(shared)))
        for column, name in enumerate(shared):
            counts = pd.concat([earlier[name], later[name]]).value_counts()
            chance[:, column] = (earlier[name].map(counts) - 1).clip(lower=1) / (counts.sum() - 1)
        return cls(earlier[shared].to_numpy(dtype=float), later[shared].to_numpy(dtype=float), chance)

    def evidence(self, pairs: pd.DataFrame, unchanged: float = UNCHANGED_SHARES[0]) -> Floats:
        """The log of how much likelier each pair's values are for one stay than for two."""
        total, first, second = np.zeros(len(pairs)), pairs["earlier"].to_numpy(), pairs["later"].to_numpy()
        for before, after, chance in zip(self.earlier.T, self.later.T, self.chance.T, strict=True):
            before, after = before[first], after[second]
            ratio = 1 - unchanged + unchanged * (before == after) / chance[first]
            total += np.where(np.isnan(before + after), 0, np.log(ratio))
        return total


def _are_same(values: _Values, pairs: pd.DataFrame) -> Flags:
    """Which pairs with the same id are the same stay. A doubtful pair follows the majority of the pairs."""
    fits = []
    for unchanged in UNCHANGED_SHARES:
        evidence, share = values.evidence(pairs, unchanged), 0.5
        for _ in range(30):
            share = (expit(evidence + logit(share)).sum() + 0.5) / (len(pairs) + 1)
        likelihood = np.logaddexp(np.log(share) + evidence, np.log1p(-share)).sum()
        fits.append((likelihood, evidence + logit(share) >= 0))
    return np.asarray(max(fits, key=lambda fit: fit[0])[1])


def _link_by_content(values: _Values, earlier: pd.DataFrame, later: pd.DataFrame, links: Ints) -> None:
    """Adds links among the stays that no id has linked: there may be none, or the export may have made new ones."""
    keys = _block_keys(values.earlier), _block_keys(values.later)

    def unlinked(blocks: tuple[int, ...]) -> tuple["pd.Series[int]", "pd.Series[int]"]:
        before, after = (pd.Series(key[:, blocks].sum(axis=1)) for key in keys)
        return before.drop(links[links >= 0]), after[links < 0]

    before, after = unlinked(whole := tuple(range(_BLOCKS)))
    if before.empty or after.empty:
        return
    matches = _exact_matches(before, after, earlier["outcome"], later["outcome"])
    by_chance = pd.Series(keys[0][:, whole].sum(axis=1)).duplicated(keep=False).mean() * len(after)
    lacks_ids = not (earlier["stay"].count() and later["stay"].count())
    # Where many stays have an exact match, this cohort contains the earlier one, so less evidence is needed.
    is_contained = len(matches) > 2 * by_chance + 3 or (lacks_ids and len(matches) >= 0.8 * len(earlier))
    beyond_chance = np.log(100.0 * len(earlier) * len(later))
    matches = matches if is_contained else matches[values.evidence(matches) >= beyond_chance]
    links[matches["later"]] = matches["earlier"]

    needed = np.log(10.0 * max(int((links < 0).sum()), 1)) if is_contained else beyond_chance
    likely = []
    for blocks in (chosen for size in range(1, _BLOCKS) for chosen in combinations(whole, size)):
        before, after = unlinked(blocks)
        pairs = _pairs(before[before.map(before.value_counts()) <= _MAX_CANDIDATES], after)
        likely.append(pairs.assign(evidence=values.evidence(pairs)).query(f"evidence >= {needed}"))
    best = pd.concat(likely).sort_values("evidence", ascending=False, kind="stable")
    best = best.drop_duplicates("later").drop_duplicates("earlier")
    links[best["later"]] = best["earlier"]


def _block_keys(values: Floats) -> np.ndarray:
    """A hash of each block of neighbouring variables. Their sum over some blocks is equal where those blocks are."""
    keys = np.zeros((len(values), _BLOCKS), dtype=np.uint64)
    for column, own in enumerate(values.T):
        cells = np.nan_to_num(own).astype(np.uint64) + (np.uint64(column) << np.uint64(48))
        keys[:, column * _BLOCKS // values.shape[1]] += pd.util.hash_array(cells)
    return keys


def _exact_matches(
    before: "pd.Series[int]", after: "pd.Series[int]", was: "pd.Series[float]", now: "pd.Series[float]"
) -> pd.DataFrame:
    """Pairs stays with equal keys one to one. Equal outcomes are paired first, or the rest would be biased."""
    found = []
    for columns in (["key", "outcome"], ["key"]):
        sides = []
        for name, keys, outcome in (("earlier", before, was), ("later", after, now)):
            side = pd.DataFrame({"key": keys, "outcome": outcome[keys.index].fillna(-1)})[columns]
            sides.append(side.assign(turn=side.groupby(columns).cumcount()).reset_index(names=name))
        found.append(sides[0].merge(sides[1])[["earlier", "later"]])
        before, after = before.drop(found[-1]["earlier"].tolist()), after.drop(found[-1]["later"].tolist())
    return pd.concat(found, ignore_index=True)


def _pairs(before: "pd.Series[float] | pd.Series[int]", after: "pd.Series[float] | pd.Series[int]") -> pd.DataFrame:
    """The rows of each earlier and later stay with the same key."""
    first, second = (
        before.to_frame("key").reset_index(names="earlier"),
        after.to_frame("key").reset_index(names="later"),
    )
    return first.merge(second)[["earlier", "later"]]
