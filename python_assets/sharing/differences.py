"""Whether two cohorts differ by enough patients that subtracting their shareable forms reveals no single one."""

import json
from dataclasses import dataclass
from typing import Self

import pandas as pd

from sepsimart.python_assets.suppression.counts import MIN_COUNT
from sepsimart.python_assets.suppression.source import VALUES, Tables

DIGESTS = ["patient", "outcomes", "stays", "readings"]
"""The hashes kept for a patient: of the id, the known outcomes (0 without any), the stays, and the values."""
OF_OUTCOMES = """
    md5_number_lower(patient_id) as patient, if(outcome is null, 0, md5_number_lower(outcome::text)) as outcomes,
    md5_number_lower(concat('stay', outcome)) as stays
"""
"""SQL for a stay's part of the first three."""
_MAPPING = ("measurements", "markers", "covariates", "comparators", "kinetics")


@dataclass(frozen=True)
class PatientDigests:
    patients: pd.DataFrame
    """One row per patient, with the columns DIGESTS."""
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
        """The number of patients, and of those with a known outcome."""
        return len(self.patients), int((self.patients["outcomes"] != 0).sum())


def _patient_digests(tables: Tables) -> pd.DataFrame:
    """The DIGESTS of each patient.

    They leave out weights, scores and open follow-up, which change nightly for everyone.
    """
    facts = f"""
        hash(stay_id) as stay, {OF_OUTCOMES},
        md5_number_lower(concat_ws('|', time_zero, if(outcome = 1, round(follow_up_days, 6), null))) as readings
    """
    # The course score is also evaluated on stays that ended inside the window, whose outcome `stays` lacks.
    early = tables("course_stays").project("stay_id, outcome as early").set_alias("hourly")
    known = tables("stays").set_alias("whole").join(early, "stay_id", "left")
    known = known.project("stay_id, patient_id, time_zero, follow_up_days, coalesce(outcome, early) as outcome")
    stays = pd.DataFrame(known.project(facts).df()).set_index("stay")
    for table, name in (VALUES | {"later_values": "marker"}).items():
        level = "level" if table == "covariate_values" else "null"
        reading = f"md5_number_lower(concat_ws('|', '{table}', {name}, round(value, 6), {level}))"
        values = tables(table).project(f"hash(stay_id) as stay, {reading} as reading")
        sums = values.aggregate("stay, bit_xor(reading) as reading", "stay").df().set_index("stay")["reading"]
        stays["readings"] += sums.reindex(stays.index, fill_value=0).astype("uint64")
    # Sums of digests wrap around, and do not depend on the order of the stays.
    return stays.groupby("patient", as_index=False).sum()


def may_follow(before: PatientDigests, now: PatientDigests) -> bool:
    """Whether a new form may be shared.

    At least 10 patients must differ, and never just 1 to 9 in stays or in outcomes.
    """
    outcomes, stays, anything = _differences(before, now)
    return anything >= MIN_COUNT and not (0 < outcomes < MIN_COUNT or 0 < stays < MIN_COUNT)


def differ_by_a_few(before: PatientDigests, now: PatientDigests) -> bool:
    """Whether 1 to 9 patients differ in any one way."""
    return not are_far_apart(before.sizes, now.sizes) and any(0 < n < MIN_COUNT for n in _differences(before, now))


def are_far_apart(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether two cohorts' `sizes` alone differ by enough patients, so that they need not be compared one by one."""
    known = (first[1], second[1])
    return abs(first[0] - second[0]) >= MIN_COUNT and (abs(known[0] - known[1]) >= MIN_COUNT or not any(known))


def _differences(before: PatientDigests, now: PatientDigests) -> list[int]:
    """Lower bounds on the number of patients who differ: in known outcomes, in their stays, and in anything."""
    moved = unmatched(before.patients, now.patients, DIGESTS)
    old, new = unmatched(*moved, DIGESTS[1:])
    # Ids cannot match patients if they are row numbers, or if each extract draws them afresh.
    ids_hold = before.has_ids and now.has_ids and len(old) == len(moved[0])
    ids_hold = ids_hold and bool(before.patients["patient"].isin(now.patients["patient"]).any())
    counts: list[int] = []
    for view in (["outcomes"], ["stays"], ["stays", "readings"]):
        sides = old[old[view[0]] != 0], new[new[view[0]] != 0]
        if ids_hold:
            counts.append(pd.concat(unmatched(*sides, ["patient", *view]))["patient"].nunique())
        elif before.mapping == now.mapping and min(map(len, sides)) > len(before.patients) / 2:
            # The mapping is the same and most patients have no match, so they are different people.
            counts.append(max(map(len, sides)))
        else:
            counts.append(max(map(len, unmatched(*sides, view))))
    return counts


def unmatched(first: pd.DataFrame, second: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pairs equal rows of the two frames one to one, and returns what is left of each."""
    keys = [
        pd.MultiIndex.from_frame(rows[columns].assign(n=rows.groupby(columns).cumcount())) for rows in (first, second)
    ]
    return first[~keys[0].isin(keys[1])], second[~keys[1].isin(keys[0])]
