"""The input gate's checks of follow-up that ends early: what it means, and whether weights can correct for it."""

import pandas as pd

from sepsimart.expectations.check import Check
from sepsimart.expectations.rules import Between
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.schema import Study

MAX_ASSUMED_CENSORED = 0.2
MAX_UNTIMED_GAP = 0.1
MAX_UNREPRESENTED = 0.05
MIN_UNREPRESENTED = 10
"""Fewer stays than this never block: in a small cohort, the longest follow-up may be a censored one by chance."""


def _early_ends_are_unexplained(study: Study) -> bool:
    return study.outcome.has_follow_up and not (study.outcome.without_event or study.outcome.tells_competing)


def _early_share(database: WorkingDatabase) -> pd.DataFrame:
    rows = database.query(
        """
        select count_if(outcome_status = 'censored') / count(*) as observed
        from stays where outcome_status in ('no_event', 'censored') having count(*) > 0
        """
    )
    return rows.assign(at_most=MAX_ASSUMED_CENSORED)


def awaits_answer(database: WorkingDatabase) -> bool:
    """Whether the study has yet to say what early ends mean. That decides which stays have a known outcome."""
    return _early_ends_are_unexplained(database.study) and bool(
        (_early_share(database)["observed"] > MAX_ASSUMED_CENSORED).any()
    )


def _ask(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    horizon = database.study.outcome.horizon_days
    end = f"day {horizon:g}" if horizon else "the last event"
    return (
        f"{database.study.file.name}: {failed['observed'].sum():.0%} of the stays without an event end before {end}, "
        "and the data cannot tell why. Set `outcome.without_event` to `competing` if the event could then no longer "
        "happen (a discharge, where the outcome is death in hospital), or to `censored` if contact was lost"
        f"{'' if horizon else ' (then set `outcome.horizon_days` too)'}. "
        "If the file tells the two apart, list the codes of the first under `outcome.competing`."
    )


EARLY_ENDS_ARE_EXPLAINED = Check(
    "early_ends_are_explained",
    "The share of stays without an event whose follow-up ends early, where the study does not say why",
    _early_share,
    _ask,
    Between("share of stays that end early"),
    applies=_early_ends_are_unexplained,
    error=InputError,
)


def _untimed_gap(database: WorkingDatabase) -> pd.DataFrame:
    return database.query(
        """
        with untimed as (
            select avg((outcome_status = 'unknown')::int) as share, count(*) as n_stays
            from stays join int_stays using (stay_id)
            where had_event is not null and outcome_status not in ('pending', 'invalid') group by had_event
        )
        select max(share) - min(share) as observed,
            greatest($1, ($2 - 1) / arg_max(n_stays, (share, n_stays))) as at_most
        from untimed having count(*) = 2
        """,
        [MAX_UNTIMED_GAP, MIN_UNREPRESENTED],
    )


def _ask_for_days(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    return (
        f"{database.study.file.name}: follow-up is blank far more often with one outcome than with the other (by "
        f"{100 * failed['observed'].sum():.0f} points), and leaving those stays out would bend the event rate. Give "
        "their days or dates: the horizon for a known survivor, and 0 days for one who was never followed."
    )


FOLLOW_UP_IS_GIVEN_FOR_BOTH_OUTCOMES = Check(
    "follow_up_is_given_for_both_outcomes",
    "How much the share of stays left out for lack of follow-up differs between those with and without the event",
    _untimed_gap,
    _ask_for_days,
    Between("difference between the two shares"),
    applies=lambda study: study.outcome.has_follow_up,
    error=InputError,
)


def _unrepresented_shares(database: WorkingDatabase) -> pd.DataFrame:
    """The share of censored stays that too few non-events outlast.

    A censored stay's weight goes to the stays that were followed for longer. If those are all deaths, risk is inflated.
    """
    study = database.study
    if awaits_answer(database):
        return pd.DataFrame()
    return database.query(
        """
        with followed as (
            select if(is_named_holdout, 'holdout stays', 'stays') as subject, outcome,
                if(outcome_status = 'no_event', 'infinity'::double, follow_up_days) as days
            from stays join int_stays using (stay_id) left join recognised_stays using (stay_id)
            where (outcome is not null or outcome_status = 'censored') and coalesce(role = 'pending', true)
        ),
        longest as (
            select subject, list_min(max(days, $1)) as reach, count(*) as n_non_events
            from followed where outcome = 0 group by subject
        )
        select subject, avg((outcome is null and days >= coalesce(reach, 0))::int) as observed,
            greatest($2, ($3 - 1) / count(*)) as at_most
        from followed left join longest using (subject)
        -- A frozen model goes on scoring while its new stays are too few to be evaluated.
        where not $4 or n_non_events >= $1 group by subject order by subject
        """,
        [study.gates.min_events, MAX_UNREPRESENTED, MIN_UNREPRESENTED, bool(study.frozen)],
    )


def _too_short(database: WorkingDatabase, failed: pd.DataFrame) -> str:
    study = database.study
    fix = "Give longer follow-up" + ", or set `outcome.horizon_days` to a day that they reach" * (not study.frozen)
    return "\n".join(
        f"{study.file.name}: {share:.0%} of the {group} are censored, and hardly any stay without the event is "
        f"followed for longer, so their risk cannot be estimated. {fix}. If they are only recent, set `outcome.as_of`."
        for group, share in failed[["subject", "observed"]].to_numpy()
    )


FOLLOW_UP_IS_LONG_ENOUGH = Check(
    "follow_up_is_long_enough",
    "The share of stays that are censored and that hardly any stay without the event outlasts",
    _unrepresented_shares,
    _too_short,
    Between("share of stays that too few outlast"),
    applies=lambda study: study.outcome.has_follow_up,
)
