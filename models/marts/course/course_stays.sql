-- Several markers can summarise the same readings, which then count once.
with by_source as (
    select summaries.stay_id, max(summaries.n_readings) as n_readings, count(*) as n_markers
    from {{ ref('course_summaries') }} as summaries
    inner join {{ study('fields') }} as fields on summaries.variable = fields.name and fields.in_panel
    group by summaries.stay_id, fields.readings_of
),

counted as (
    select stay_id, sum(n_readings) as n_readings, sum(n_markers) as n_markers
    from by_source
    group by stay_id
)

select
    stays.stay_id,
    stays.last_hour,
    stays.is_open,
    stays.end_hours,
    stays.ending,
    coalesce(outcomes.outcome, stays.early_outcome) as outcome,
    cast(coalesce(counted.n_readings, 0) as integer) as n_readings,
    cast(coalesce(counted.n_markers, 0) as integer) as n_markers
from {{ ref('int_course_stays') }} as stays
inner join {{ ref('int_outcomes') }} as outcomes on stays.position = outcomes.position
left join counted on stays.stay_id = counted.stay_id
