"""The input gate's checks that a numeric covariate holds measurements, in the unit that its range assumes."""

import numpy as np
import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.study.covariate_ranges import measure_and_unit
from sepsimart.python_assets.study.schema import Study

MIN_STAYS = 20
MIN_REPEATS = 3
MIN_DISTINCT = 5
_NINES = [10**digits - 1 for digits in range(2, 11)]
_USUAL_CODES: list[float] = [-1, -7, -8, -9, 9]
_USUAL_CODES += [code for n in _NINES for code in (n, n - 1, n - 2, n // 9 * 8, n // 9 * 7)]
_USUAL_CODES += [float(f"{n}.{decimals}") for n in (9, *_NINES[:5]) for decimals in (9, 99, 999)]
_USUAL_CODES += [-code for code in _USUAL_CODES if code > 9]


def far_out_codes(values: Floats) -> list[float]:
    """The whole numbers and usual codes, such as 999.9, that recur far from the other values."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(values) < MIN_STAYS or len(distinct) < 3:
        return []
    is_whole = distinct == np.round(distinct)
    is_usual = np.isin(distinct, _USUAL_CODES)
    ordinary = np.repeat(np.arange(len(distinct)), np.where(is_usual, 1, counts))
    first, last = (int(place) for place in np.quantile(ordinary, [0.1, 0.75], method="nearest"))
    end = len(distinct) - 1
    is_far = _is_above_gap(distinct, first, last, is_usual)
    top, bottom = (end - int(place) for place in np.quantile(ordinary[~is_far[ordinary]], [1, 0.25], method="nearest"))
    is_far |= _is_above_gap(-distinct[::-1], top, bottom, is_usual[::-1])[::-1]
    rest = distinct[~is_far & ~(is_usual & ((distinct < 0) | (distinct > 100)))]
    if len(rest) >= MIN_DISTINCT:
        # -1 need not be far from a quantity that is never negative, nor 999 from one with a long tail.
        is_outside = ((distinct < 0) & (rest[0] >= 0)) | (distinct > max(1.1 * rest[-1], 100))
        is_far |= is_usual & is_outside & (counts >= MIN_REPEATS)
    return [float(code) for code in distinct[is_far & (is_whole | is_usual) & (counts >= MIN_REPEATS - is_usual)]]


def _is_above_gap(distinct: Floats, first: int, last: int, is_usual: Flags) -> Flags:
    """Whether each value lies beyond a gap that is wider than all values from `first` up to that gap."""
    places = np.arange(1, len(distinct))
    gap, width = np.diff(distinct), distinct[:-1] - distinct[first]
    # A few levels, such as doses, may lie far apart. Beside those, only a usual code is suspect.
    is_wide = np.where(places - first >= MIN_DISTINCT, gap > width, is_usual[1:] & (gap > 3 * width) & (width > 0))
    return np.concatenate([[False], np.logical_or.accumulate(is_wide & (places > last))])


def _without_range(study: Study) -> list[str]:
    return sorted(name for name, mapping in study.covariates.items() if mapping.type == "number" and not mapping.range)


def _codes_of(database: WorkingDatabase, name: str) -> list[float]:
    values = database.query("select value from covariate_values where covariate = ?", [name])["value"]
    return far_out_codes(values.to_numpy(dtype=float))


def _n_codes(database: WorkingDatabase) -> pd.DataFrame:
    return pd.DataFrame(
        {"subject": name, "observed": len(_codes_of(database, name))} for name in _without_range(database.study)
    )


def _explain_codes(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    lines = []
    for name in failed["subject"]:
        codes = _codes_of(database, name)
        rows = database.query(
            """
            select value, min(row_number) as first_row
            from stg_stay_cells join stg_stay_rows using (stay_row) join study_fields using (field_id)
            where name = ? and study_fields.role = 'covariate' and list_contains(?, value) group by value
            """,
            [name, codes],
        ).set_index("value")["first_row"]
        # Any other number may be a patient's true value, which a message must not hold.
        shown = [
            (f"{code:.10g}" if code in _USUAL_CODES else "an extreme value")
            + (f" (first in row {rows[code]})" if code in rows else "")
            for code in codes[:5]
        ]
        lines.append(
            f"{database.study.file.name}: several stays have {name} at {', '.join(shown)}, far from its other values. "
            f"List codes for 'not measured' under `covariates.{name}.missing`, or give the plausible values as "
            f"`covariates.{name}.range`; a range that includes them says that they are real."
        )
    return "\n".join(lines)


def _ages_without_unit(study: Study) -> list[str]:
    return [
        name
        for name in _without_range(study)
        if measure_and_unit(name, study.covariates[name].column, study.covariates[name].unit) == ("age", None)
    ]


def _n_ages_near_limit(database: WorkingDatabase) -> pd.DataFrame:
    """In years, ages thin out long before 120. Children's ages in months or weeks run on past it."""
    return database.query(
        """
        with ages as (
            select covariate as name, value, false as is_set_aside from covariate_values
            union all
            select field, try_cast(replace(raw_value, ',', '.') as double), true from input_issues
            where reason = 'implausible'
        )
        select name as subject, count(distinct value) as observed from ages
        where list_contains(?, name) and value between 106 and 250 group by name having bool_or(is_set_aside) order by 1
        """,
        [_ages_without_unit(database.study)],
    )


def _explain_ages(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return "\n".join(
        f"{database.study.file.name}: the values of {name} run on past 120, so they may not be years. "
        f"Set `covariates.{name}.unit` to years, months, weeks or days."
        for name in failed["subject"]
    )


COVARIATE_CHECKS = (
    Check(
        "covariates_hold_no_codes",
        "Numbers that recur far from a covariate's other values, such as 999",
        _n_codes,
        _explain_codes,
        Between("number of far-out codes", at_most=0),
        applies=lambda study: bool(_without_range(study)),
    ),
    Check(
        "ages_are_in_years",
        "Different ages from 106 to 250, where some are over 120 and no unit is given",
        _n_ages_near_limit,
        _explain_ages,
        Between("number of different ages", at_most=3),
        applies=lambda study: bool(_ages_without_unit(study)),
    ),
)
