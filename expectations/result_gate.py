"""What must hold before a release is published."""

import pandas as pd

from sepsimart.expectations.check import Check, Evidence, is_fitting, negligible, none_of, runs_index
from sepsimart.expectations.gate import Gate
from sepsimart.expectations.sql_scores import SQL_INDEX_EQUALS_NUMPY, SQL_SHAPED_INDEX_EQUALS_NUMPY


def _strata_add_up(table: str, name: str) -> Check:
    return Check(
        f"{name}_add_up",
        f"The difference between the rows of {table} and the index set",
        none_of(
            f"""
            unpivot (
                select abs(sum(n_stays)) as stays, abs(sum(n_events)) as events
                from (
                    select n_stays, n_events from {table}
                    union all
                    select -n_stays, -n_events from sample_accounting where analysis_set = 'index'
                    union all
                    select count(*), coalesce(sum(outcome), 0)
                    from recognised_stays join stays using (stay_id) join int_analysis_sets using (stay_id)
                    where in_index and not is_external
                )
            ) on stays, events into name subject value observed
            """
        ),
        applies=runs_index,
    )


def _no_weights(evidence: Evidence, failed: pd.DataFrame) -> str:
    return "The index's weights do not sum to 1, as happens when every marker is constant. Check the mapped columns."


RESULT_GATE = Gate(
    "result",
    (
        Check(
            "weights_sum_to_one",
            "How far the sum of the index's weights is from 1",
            negligible("select abs(sum(weight) - 1) as observed from marker_weights"),
            _no_weights,
            applies=runs_index,
        ),
        Check(
            "scores_are_in_range",
            "Indices and probabilities outside [0, 1], and risk scores that are not finite",
            none_of(
                """
                select 'index_scores' as subject, count(*) as observed from index_scores where not bei between 0 and 1
                union all
                select 'scores', count(*) from scores where not (probability between 0 and 1 and isfinite(risk_score))
                union all
                select 'predictions', count(*) from predictions
                where not (probability between 0 and 1 and isfinite(risk_score))
                """
            ),
        ),
        Check(
            "explanations_add_up",
            "The largest difference between a stay's risk score and the sum of its explanation",
            negligible(
                """
                select scorer as subject, round(max(coalesce(abs(risk_score - total), 1)), 10) as observed
                from scores
                full join (select scorer, stay_id, sum(contribution) as total from explanations group by all)
                    using (scorer, stay_id)
                group by scorer order by scorer
                """
            ),
        ),
        SQL_INDEX_EQUALS_NUMPY,
        SQL_SHAPED_INDEX_EQUALS_NUMPY,
        Check(
            "patients_stay_together",
            "Patients with stays in two folds, or on both sides of the holdout",
            none_of(
                """
                select 'folds' as subject, count(distinct patient_id) as observed from (
                    select patient_id from folds join stays using (stay_id)
                    group by patient_id, repetition having min(fold) <> max(fold)
                )
                union all
                select 'splits', count(*) from (
                    select patient_id from splits join stays using (stay_id)
                    group by patient_id having min(side) <> max(side)
                )
                """
            ),
            applies=is_fitting,
        ),
        Check(
            "splits_add_up",
            "The difference between training plus holdout and the stays with a known outcome",
            none_of(
                """
                unpivot (
                    select abs(sum(n_stays * sign)) as stays, abs(sum(n_events * sign)) as events
                    from sample_accounting
                    join (values ('training', 1), ('holdout', 1), ('outcome_known', -1)) as sets (analysis_set, sign)
                        using (analysis_set)
                ) on stays, events into name subject value observed
                """
            ),
            applies=lambda study: is_fitting(study) and study.runs("models"),
        ),
        Check(
            "predictions_are_unique",
            "Stays with several predictions from one scorer, validation and repetition",
            none_of(
                """
                select count(*) as observed from (
                    select 1 from predictions group by scorer, validation, repetition, stay_id having count(*) > 1
                )
                """
            ),
        ),
        Check(
            "scorers_account_for_their_stays",
            "The difference between scored plus unscored stays and the scorer's analysis set",
            none_of(
                """
                select scorer || ', ' || validation as subject, max(abs(n_scored + n_unscored - n_stays)) as observed
                from scorer_accounting group by all order by 1
                """
            ),
        ),
        _strata_add_up("outcome_by_quintile", "quintiles"),
        _strata_add_up("outcome_by_tier", "tiers"),
        _strata_add_up("tipping_taxonomy", "tipping_markers"),
    ),
)
