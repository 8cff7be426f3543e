"""What must hold before anything is fitted."""

from typing import Any

import numpy as np
import pandas as pd

from sepsimart.expectations import input_messages as messages
from sepsimart.expectations.check import MIN_STAYS_TO_COMPARE, Check, is_fitting, needs_index
from sepsimart.expectations.cohort_checks import DRAWS_HAVE_ONE_RESULT, FLOW_ADDS_UP
from sepsimart.expectations.course_checks import COURSE_CHECKS
from sepsimart.expectations.covariate_checks import COVARIATE_CHECKS
from sepsimart.expectations.follow_up_check import (
    EARLY_ENDS_ARE_EXPLAINED,
    FOLLOW_UP_IS_GIVEN_FOR_BOTH_OUTCOMES,
    FOLLOW_UP_IS_LONG_ENOUGH,
)
from sepsimart.expectations.gate import Gate
from sepsimart.expectations.leakage_check import PREDICTORS_DIFFER_FROM_OUTCOME
from sepsimart.expectations.level_check import LEVELS_MATCH_TRAINING
from sepsimart.expectations.record_checks import RECORD_CHECKS
from sepsimart.expectations.rules import Between, Equal, Expect, expectation
from sepsimart.expectations.shrinkage_checks import SHRINKAGE_CHECKS
from sepsimart.expectations.time_checks import FOLLOW_UP_IS_READABLE, HOURS_LOOK_LIKE_HOURS
from sepsimart.expectations.unit_check import UNITS_MATCH_TRAINING
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import Gates, HoldoutRule


def _limit(study: Study, setting: str, side: str) -> dict[str, Any]:
    limit = getattr(study.gates, setting)
    return {side: limit, "limit_changed": limit != getattr(Gates(), setting)}


def _unusable_shares(database: WorkingDatabase) -> pd.DataFrame:
    gates, default = database.study.gates, Gates()
    rows = database.query(
        """
        select field as subject, n_unusable / n_values as observed, n_values
        from input_quality where n_values > 0 order by 1
        """
    )
    share = np.array([gates.markers.get(name, gates).max_unusable_share for name in rows["subject"]])
    # A few bad cells never block, so a small column's limit is the share that they would make.
    limit = np.maximum(share, (gates.min_unusable_count - 1) / rows.pop("n_values")).clip(upper=1)
    changed = (share != default.max_unusable_share) | (gates.min_unusable_count != default.min_unusable_count)
    return rows.assign(at_most=limit, limit_changed=changed)


def _matched_share(database: WorkingDatabase) -> pd.DataFrame:
    is_matched = "stay_number in (from int_matched_stays)"
    rows = database.query(f"select avg(({is_matched})::int) as observed from int_stays having count(*) > 0")
    return rows.assign(**_limit(database.study, "min_matched_share", "at_least"))


def _fitted_stays(study: Study) -> str:
    """A query for the smallest set that is fitted on, less the patients that a holdout rule names."""
    flag = "in_index" if needs_index(study) else "in_outcome_known"
    members = f"from stays join int_analysis_sets using (stay_id) where {flag}"
    if study.runs("course") and study.course.within_hours:
        # An early warning learns from the events inside the window too.
        members = """
            select stay_id, patient_id, (ending = 'event')::int as outcome
            from stays join int_course_stays using (stay_id) where in_course
        """
    return f"""
        from ({members})
        where patient_id not in (
            select patient_id from int_stays join int_analysis_sets using (stay_id)
            where is_named_holdout and in_outcome_known
        ) and stay_id not in (select stay_id from recognised_stays where not is_external)
    """


def _class_sizes(database: WorkingDatabase) -> pd.DataFrame:
    rows = database.query(
        f"""
        select unnest(['events', 'non-events']) as subject,
            unnest([count_if(outcome = 1), count_if(outcome = 0)]) as observed
        from ({_fitted_stays(database.study)})
        """
    )
    return rows.fillna({"observed": 0}).assign(**_limit(database.study, "min_events", "at_least"))


def _patients_by_class(database: WorkingDatabase) -> pd.DataFrame:
    rows = database.query(
        f"""
        select min(n_patients) as observed
        from (select count(distinct patient_id) as n_patients from ({_fitted_stays(database.study)}) group by outcome)
        having count(*) = 2
        """
    )
    return rows.assign(at_least=min(database.study.validation.folds, database.study.gates.min_events))


def _covered_share(database: WorkingDatabase) -> pd.DataFrame:
    rows = database.query(
        "select avg(in_scored::int) as observed from int_analysis_sets having count(*) >= ?",
        [MIN_STAYS_TO_COMPARE if database.study.frozen else 1],
    )
    return rows.assign(**_limit(database.study, "min_covered_share", "at_least"))


def _has_measurements(study: Study) -> bool:
    return study.measurements is not None


INPUT_GATE = Gate(
    "input",
    (
        Check(
            "formats_are_unambiguous",
            "Numbers, dates and times that can be read in two ways",
            "select count(*) as observed from input_issues where reason like 'ambiguous%'",
            messages.ambiguous_cells,
            Between("number of ambiguous cells", at_most=0),
            error=InputError,
        ),
        Check(
            "has_stays",
            "Stays in the cohort",
            "select true as stay from stays",
            messages.no_stays,
            Expect(expectation("expect_table_row_count_to_be_between", "There is at least one stay", min_value=1)),
        ),
        Check(
            "rows_reconcile",
            "The difference between the rows read and the rows used or set aside",
            """
            select source as subject, any_value(n_read) as rows_read, coalesce(sum(n_rows), 0) as rows_used_or_set_aside
            from raw_sources left join row_accounting using (source) group by source order by 1
            """,
            expect=Equal("rows_read", "rows_used_or_set_aside"),
        ),
        Check(
            "ids_are_unique",
            "Rows that repeat a stay's id with other values",
            """
            select dense_rank() over (order by stay_key, visit_number) as stay
            from stg_stay_rows where status in ('used', 'later_visit', 'conflicting_duplicate')
            """,
            messages.conflicting_ids,
            Expect(
                expectation("expect_column_values_to_be_unique", "No two different rows share an id", column="stay")
            ),
        ),
        Check(
            "outcome_codes_are_known",
            "Stays whose outcome code is in none of the lists, or in two",
            f"select meaning as outcome from ({messages.OUTCOME_CELLS})",
            messages.unknown_outcome_codes,
            Expect(
                expectation(
                    "expect_column_values_to_be_in_set",
                    "Each code stands for the event, no event, a competing event or a missing outcome",
                    column="outcome",
                    value_set=["event", "no_event", "competing", "missing"],
                )
            ),
        ),
        FOLLOW_UP_IS_READABLE,
        HOURS_LOOK_LIKE_HOURS,
        Check(
            "values_are_usable",
            "The share of a variable's values that are implausible or unreadable",
            _unusable_shares,
            messages.unusable_values,
            Between("share of unusable values"),
        ),
        Check(
            "stays_match_measurements",
            "The share of stays with a reading in the window",
            _matched_share,
            messages.unmatched_stays,
            Between("share of stays with a reading"),
            applies=lambda study: _has_measurements(study) and not study.records,
        ),
        Check(
            "codes_occur",
            "Rows with a mapped code",
            "select code as subject, n_rows as observed from raw_codes order by 1",
            messages.absent_codes,
            Between("number of rows with the code", at_least=1),
            applies=_has_measurements,
            blocks=is_fitting,
        ),
        Check(
            "listed_values_occur",
            "Values listed under `keep` or for the holdout that no row has",
            "select field as subject, n_absent as observed from int_listed_values order by 1",
            messages.absent_listed_values,
            Between("number of absent values", at_most=0),
            # A list may well name a ward or a spelling that this export happens to lack.
            blocks=lambda study: False,
        ),
        *RECORD_CHECKS,
        FLOW_ADDS_UP,
        DRAWS_HAVE_ONE_RESULT,
        *COVARIATE_CHECKS,
        EARLY_ENDS_ARE_EXPLAINED,
        FOLLOW_UP_IS_GIVEN_FOR_BOTH_OUTCOMES,
        FOLLOW_UP_IS_LONG_ENOUGH,
        Check(
            "enough_events",
            "Events, and non-events, to fit or judge on",
            _class_sizes,
            messages.too_few_events,
            Between("number of stays"),
            applies=lambda study: study.outcome.is_mapped and not study.only_derives,
            blocks=is_fitting,
        ),
        Check(
            "enough_patients",
            "Patients with the rarer outcome",
            _patients_by_class,
            messages.too_few_patients,
            Between("number of patients"),
            applies=lambda study: is_fitting(study) and not study.only_derives,
        ),
        Check(
            "holdout_has_stays",
            "Stays with a known outcome that the holdout rule names",
            """
            select count(*) as observed
            from int_stays join int_analysis_sets using (stay_id) where is_named_holdout and in_outcome_known
            """,
            messages.empty_holdout,
            Between("number of holdout stays", at_least=1),
            applies=lambda study: isinstance(study.validation.holdout, HoldoutRule),
        ),
        Check(
            "index_coverage",
            "The share of stays with at least 60% of the panel",
            _covered_share,
            messages.low_coverage,
            Between("share of stays that can be scored"),
            applies=needs_index,
        ),
        *COURSE_CHECKS,
        PREDICTORS_DIFFER_FROM_OUTCOME,
        UNITS_MATCH_TRAINING,
        LEVELS_MATCH_TRAINING,
        *SHRINKAGE_CHECKS,
    ),
)
