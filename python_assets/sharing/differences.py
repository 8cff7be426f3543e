"""Whether two cohorts are far enough apart that subtracting their shared forms tells of no single patient."""

import json
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sepsimart.python_assets.suppression.counts import MIN_COUNT
from sepsimart.python_assets.suppression.source import VALUES, Tables

DIGESTS = ["patient", "outcomes", "stays", "readings"]
"""Of a patient's id, known outcomes (0 without any), stays with their outcomes, and values."""
_MAPPING = ("measurements", "markers", "covariates", "comparators", "kinetics")


@dataclass(frozen=True)
class Roster:
    patients: pd.DataFrame
    """A row of DIGESTS for each."""
    has_ids: bool
    mapping: str
    """The settings that turn the files into values."""

    @classmethod
    def of(cls, tables: Tables) -> Self:
        [(has_ids, settings)] = tables("release").project("has_stay_ids, settings").fetchall()
        mapping = {key: value for key, value in json.loads(settings).items() if key in _MAPPING}
        return cls(_patient_digests(tables), bool(has_ids), json.dumps(mapping, sort_keys=True))

    @property
    def sizes(self) -> tuple[int, int]:
        """All patients, and those with a known outcome."""
        return len(self.patients), int((self.patients["outcomes"] != 0).sum())


def _patient_digests(tables: Tables) -> pd.DataFrame:
    """Weights, scores and the days of an open follow-up are left out: they move every night, for everyone."""
    facts = """
        hash(stay_id) as stay, md5_number_lower(patient_id) as patient,
        if(outcome is null, 0, md5_number_lower(outcome::text)) as outcomes,
        md5_number_lower(concat('stay', outcome)) as stays,
        md5_number_lower(concat_ws('|', time_zero, if(outcome = 1, round(follow_up_days, 6), null))) as readings
    """
    stays = pd.DataFrame(tables("stays").project(facts).df()).set_index("stay")
    for table, name in (VALUES | {"later_values": "marker"}).items():
        level = "level" if table == "covariate_values" else "null"
        reading = f"md5_number_lower(concat_ws('|', '{table}', {name}, round(value, 6), {level}))"
        values = tables(table).project(f"hash(stay_id) as stay, {reading} as reading")
        sums = values.aggregate("stay, bit_xor(reading) as reading", "stay").df().set_index("stay")["reading"]
        stays["readings"] += sums.reindex(stays.index, fill_value=0).astype("uint64")
    # Sums of digests wrap around, and do not depend on the order of the stays.
    return stays.groupby("patient", as_index=False).sum()


def may_follow(before: Roster, now: Roster) -> bool:
    """At least 10 patients must differ. Other changes are no cover for a few new stays or a few new outcomes."""
    outcomes, stays, anything = _differences(before, now)
    return anything >= MIN_COUNT and not (0 < outcomes < MIN_COUNT or 0 < stays < MIN_COUNT)


def _differences(before: Roster, now: Roster) -> list[int]:
    """The fewest patients who can differ: in known outcomes, in their stays, and in anything."""
    moved = unmatched(before.patients, now.patients, DIGESTS)
    old, new = unmatched(*moved, DIGESTS[1:])
    # Ids that are row numbers, or that each extract draws afresh, tell nothing of who is new.
    ids_hold = before.has_ids and now.has_ids and len(old) == len(moved[0])
    ids_hold = ids_hold and bool(before.patients["patient"].isin(now.patients["patient"]).any())
    counts: list[int] = []
    for view in (["outcomes"], ["stays"], ["stays", "readings"]):
        sides = old[old[view[0]] != 0], new[new[view[0]] != 0]
        if ids_hold:
            counts.append(pd.concat(unmatched(*sides, ["patient", *view]))["patient"].nunique())
        elif before.mapping == now.mapping and min(map(len, sides)) > len(before.patients) / 2:
            # Read in the same way, most of one cohort is not in the other: these are other people.
            counts.append(max(map(len, sides)))
        else:
            counts.append(max(map(len, unmatched(*sides, view))))
    return counts


def unmatched(first: pd.DataFrame, second: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of each that are left when equal rows are paired off, one with one."""
    keys = [
        pd.MultiIndex.from_frame(rows[columns].assign(n=rows.groupby(columns).cumcount())) for rows in (first, second)
    ]
    return first[~keys[0].isin(keys[1])], second[~keys[1].isin(keys[0])]
