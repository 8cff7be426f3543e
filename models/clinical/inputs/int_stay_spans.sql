with heart_rates as (
    select stay_id, min(observed_at) as first_at, max(observed_at) as last_at
    from {{ ref('core_record_readings') }}
    where concept = 'heart_rate'
    group by stay_id
),

last_readings as (
    select stays.stay_id, max(readings.observed_at) as last_at
    from {{ ref('core_record_readings') }} as readings
    inner join {{ ref('core_record_stays') }} as stays on readings.patient_id = stays.patient_id
    where stays.discharged_at is null
    group by stays.stay_id
),

charted as (
    select
        stays.stay_id,
        stays.patient_id,
        stays.admission_id,
        stays.admitted_at,
        stays.discharged_at,
        coalesce(stays.discharged_at, last_readings.last_at) as last_seen_at,
        heart_rates.stay_id is not null as has_heart_rate,
        coalesce(heart_rates.first_at, stays.admitted_at) as charted_from,
        coalesce(
            heart_rates.last_at, stays.discharged_at, greatest(last_readings.last_at, stays.admitted_at)
        ) as charted_to
    from {{ ref('core_record_stays') }} as stays
    left join heart_rates on stays.stay_id = heart_rates.stay_id
    left join last_readings on stays.stay_id = last_readings.stay_id
)

select
    *,
    {{ hour_ceiling('charted_from') }} as first_clock_hour,
    {{ hour_floor('charted_to') }} - {{ hour_floor('charted_from') }} as last_hour,
    least(charted_from, admitted_at) - interval 24 hours as reads_from,
    greatest(greatest(charted_to, last_seen_at) + interval 2 hours, admitted_at + interval 24 hours) as reads_to
from charted
