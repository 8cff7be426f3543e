"""The input gate's checks on which stays and readings make up the cohort."""

from sepsimart.expectations.check import Check
from sepsimart.expectations.rules import Between, Equal

FLOW_ADDS_UP = Check(
    "cohort_flow_adds_up",
    "The difference between the stays before a criterion and those that it kept or excluded",
    """
    with steps as (
        select step, name, lag(n_stays) over (order by step) as stays_before, n_stays + n_excluded as accounted
        from cohort_flow
        union all
        select max(step) + 1, 'the cohort', arg_max(n_stays, step), (select count(*) from stays) from cohort_flow
    )
    select name as subject, accounted as stays_kept_or_excluded,
        coalesce(stays_before, (select count(*) from stg_stay_rows where status = 'used')) as stays_before
    from steps order by step
    """,
    expect=Equal("stays_before", "stays_kept_or_excluded"),
    applies=lambda study: bool(study.cohort),
)


def repeated_draws_sentence(n_draws: float) -> str:
    return (
        f"{n_draws:,.0f} {'draw has' if n_draws == 1 else 'draws have'} two different results for one test and time, "
        "and both count. If one corrects the other, set `measurements.entered` to a column that says which came "
        "later, or list the statuses to use under `measurements.keep`."
    )


DRAWS_HAVE_ONE_RESULT = Check(
    "draws_have_one_result",
    "Draws with different results for the same stay, code and time",
    "select count(*) as observed from int_repeated_draws semi join int_stays using (stay_number)",
    lambda database, failed: repeated_draws_sentence(failed["observed"].sum()),
    Between("number of draws", at_most=0),
    applies=lambda study: study.measurements is not None,
    # A monitor can well record two values within a minute.
    blocks=lambda study: False,
    place="""
    select 'Rows of the measurements to start with: '
        || string_agg(first_row_number || ' (' || field || ')', ', ' order by first_row_number) || '.'
    from (
        select field, min(first_row_number) as first_row_number
        from int_repeated_draws semi join int_stays using (stay_number) group by field
    )
    """,
)
