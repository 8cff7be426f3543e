"""What must hold before a release is published."""

import pandas as pd

from sepsimart.expectations.check import Check, is_fitting, needs_index, runs_index
from sepsimart.expectations.gate import Gate
from sepsimart.expectations.own_suites import own_checks
from sepsimart.expectations.rules import TOLERANCE, Between, Equal, SumsToOne
from sepsimart.expectations.sql_scores import SQL_INDEX_EQUALS_NUMPY, SQL_SHAPED_INDEX_EQUALS_NUMPY
from sepsimart.python_assets.analyses.working_database import WorkingDatabase

# Under a frozen model, the strata leave out the stays that the model was fitted on.
_STRATIFIED_STAYS = """
    select n_stays, n_events from sample_accounting where analysis_set = 'index'
    union all
    select -count(*), -sum(outcome)
    from recognised_stays join stays using (stay_id) join int_analysis_sets using (stay_id)
    where in_index and not is_external
"""


def _totals(parts: str, whole: str) -> str:
    """A query for the stays and the events, summed over the rows of each of two queries."""
    sums = "[coalesce(sum(n_stays), 0), coalesce(sum(n_events), 0)]"
    return f"""
        select unnest(['stays', 'events']) as subject,
            unnest((select {sums} from ({parts}))) as sums_of_the_parts,
            unnest((select {sums} from ({whole}))) as totals
    """


def _strata_add_up(table: str, name: str) -> Check:
    return Check(
        f"{name}_add_up",
        f"The difference between the rows of {table} and the index set",
        _totals(f"from {table}", _STRATIFIED_STAYS),
        expect=Equal("sums_of_the_parts", "totals"),
        applies=runs_index,
    )


def _no_weights(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return "The index's weights do not sum to 1, as happens when every marker is constant. Check the mapped columns."


def blocked_scenarios(scenarios: pd.DataFrame) -> list[str]:
    """A paragraph for each row of the table `scenarios` that is blocked."""
    blocked = scenarios.loc[scenarios["status"] == "blocked", ["scenario", "note"]]
    return [f"The scenario {name!r} is blocked, and has no results. {note}" for name, note in blocked.to_numpy()]


SCENARIOS_PASS_THEIR_GATES = Check(
    "scenarios_pass_their_gates",
    "Whether a gate blocked the scenario",
    "select scenario as subject, (status = 'blocked')::int as observed from scenarios where scenario_order > 0",
    lambda database, failed: "\n".join(blocked_scenarios(database.read("scenarios"))),
    Between("number of blocked scenarios", at_most=0),
    applies=lambda study: bool(study.scenarios),
    # A sensitivity analysis with too few events is no reason to withhold the study's own results.
    blocks=lambda study: False,
)

RESULT_GATE = Gate(
    "result",
    (
        Check(
            "weights_sum_to_one",
            "How far the sum of the index's weights is from 1",
            "select weight from marker_weights",
            _no_weights,
            SumsToOne("weight"),
            applies=needs_index,
        ),
        Check(
            "scores_are_in_range",
            "Indices and probabilities outside [0, 1], and risk scores that are not finite",
            """
            select 'index_scores' as subject, count(*) as observed from index_scores where not bei between 0 and 1
            union all
            select 'scores', count(*) from scores where not (probability between 0 and 1 and isfinite(risk_score))
            union all
            select 'predictions', count(*) from predictions
            where not (probability between 0 and 1 and isfinite(risk_score))
            """,
            expect=Between("number of rows out of range", at_most=0),
        ),
        Check(
            "explanations_add_up",
            "The largest difference between a stay's risk score and the sum of its explanation",
            """
            select scorer as subject, round(max(coalesce(abs(risk_score - total), 1)), 10) as observed
            from scores
            full join (select scorer, stay_id, sum(contribution) as total from explanations group by all)
                using (scorer, stay_id)
            group by scorer order by scorer
            """,
            expect=Between("largest difference in risk score", at_most=TOLERANCE),
        ),
        SQL_INDEX_EQUALS_NUMPY,
        SQL_SHAPED_INDEX_EQUALS_NUMPY,
        Check(
            "patients_stay_together",
            "Patients with stays in two folds, or on both sides of the holdout",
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
            """,
            expect=Between("number of divided patients", at_most=0),
            applies=is_fitting,
        ),
        Check(
            "splits_add_up",
            "The difference between training plus holdout and the stays with a known outcome",
            _totals(
                "from sample_accounting where analysis_set in ('training', 'holdout')",
                "from sample_accounting where analysis_set = 'outcome_known'",
            ),
            expect=Equal("sums_of_the_parts", "totals"),
            applies=lambda study: is_fitting(study) and study.sets_stays_aside,
        ),
        Check(
            "predictions_are_unique",
            "Stays with several predictions from one scorer, validation and repetition",
            """
            select coalesce(sum(n_rows), 0) as predictions, count(*) as distinct_predictions
            from (select count(*) as n_rows from predictions group by scorer, validation, repetition, stay_id)
            """,
            expect=Equal("predictions", "distinct_predictions"),
        ),
        Check(
            "scorers_account_for_their_stays",
            "The difference between scored plus unscored stays and the scorer's analysis set",
            """
            select distinct on (subject) scorer || ', ' || validation as subject,
                n_scored + n_unscored as scored_and_unscored_stays, n_stays as stays_of_the_analysis_set
            from scorer_accounting order by subject, abs(n_scored + n_unscored - n_stays) desc
            """,
            expect=Equal("scored_and_unscored_stays", "stays_of_the_analysis_set"),
        ),
        _strata_add_up("outcome_by_quintile", "quintiles"),
        _strata_add_up("outcome_by_tier", "tiers"),
        _strata_add_up("tipping_taxonomy", "tipping_markers"),
        SCENARIOS_PASS_THEIR_GATES,
    ),
    own_checks,
)
