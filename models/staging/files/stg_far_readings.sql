select
    avg(
        case
            when abs(readings.hours) > greatest(168, 2 * coalesce(settings.later_to, settings.window_to)) then 1e0
            else 0e0
        end
    ) as share_far_off
from {{ ref('stg_timed_readings') }} as readings
cross join {{ source('landed', 'study_settings') }} as settings
where readings.hours is not null
