with entries as (
    select
        readings.stay_id,
        readings.observed_at,
        readings.concept,
        supports.support,
        -- The main device is the one that was entered last, then the last in the alphabet.
        case
            when readings.concept = 'oxygen_device'
                then concat(coalesce(cast(readings.entered_at as string), ''), ' ', readings.label)
        end as device_order
    from {{ ref('core_record_readings') }} as readings
    left join {{ ref('respiratory_supports') }} as supports
        on readings.concept = supports.concept and lower(trim(readings.label)) = lower(supports.label)
    where readings.concept in ('ventilator_mode', 'oxygen_device', 'oxygen_flow')
),

times as (
    select
        stay_id,
        observed_at,
        bool_or(concept = 'oxygen_flow') as has_flow,
        max_by(coalesce(support, 'unknown'), device_order) as main_device,
        bool_or(concept = 'oxygen_device' and support = 'noninvasive') as has_mask,
        -- Invasive comes first in the alphabet, and wins.
        min(case when concept = 'ventilator_mode' then support end) as mode
    from entries
    group by stay_id, observed_at
),

states as (
    select
        times.stay_id,
        times.observed_at,
        rules.any_device,
        case
            when not (rules.any_device or times.has_flow) then times.mode
            -- With every device counted, a tracheostomy must not hide the ventilator that is attached to it.
            when rules.any_device and times.mode = 'invasive' then 'invasive'
            when times.main_device = 'tracheostomy' then 'tracheostomy'
            when times.main_device = 'invasive' or times.mode = 'invasive' then 'invasive'
            when times.has_mask or times.mode = 'noninvasive' then 'noninvasive'
            else nullif(times.main_device, 'unknown')
        end as support
    from times
    cross join (values (false), (true)) as rules (any_device)
)

select stay_id, observed_at, any_device, support
from states
where support is not null
