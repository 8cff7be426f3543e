with charted as (
    select
        stay_id,
        observed_at,
        max(case when concept = 'gcs_eye' then value end) as eye,
        max(case when concept = 'gcs_verbal' then value end) as verbal,
        max(case when concept = 'gcs_motor' then value end) as motor,
        min(case when concept = 'gcs' then value end) as total,
        bool_or(case when concept = 'gcs_verbal' then coalesce(label = 'intubated', false) end) as is_intubated
    from {{ ref('core_record_readings') }}
    where concept in ('gcs_eye', 'gcs_verbal', 'gcs_motor', 'gcs') and (value is not null or label = 'intubated')
    group by stay_id, observed_at
),

with_previous as (
    select
        *,
        lag(observed_at) over in_order > observed_at - interval 6 hours as has_previous,
        lag(eye) over in_order as previous_eye,
        lag(verbal) over in_order as previous_verbal,
        lag(motor) over in_order as previous_motor,
        lag(is_intubated) over in_order as was_intubated
    from charted
    window in_order as (partition by stay_id order by observed_at)
),

totals as (
    select
        stay_id,
        observed_at,
        case
            when coalesce(is_intubated, has_previous and was_intubated and total is null) then 15
            when total is not null then total
            when has_previous and not coalesce(was_intubated, false)
                then
                    coalesce(eye, previous_eye, 4)
                    + coalesce(verbal, previous_verbal, 5)
                    + coalesce(motor, previous_motor, 6)
            else coalesce(eye, 4) + coalesce(verbal, 5) + coalesce(motor, 6)
        end as gcs
    from with_previous
)

select
    stay_id,
    observed_at,
    gcs,
    case when gcs < 6 then 4 when gcs < 10 then 3 when gcs < 13 then 2 when gcs < 15 then 1 else 0 end as grade
from totals
