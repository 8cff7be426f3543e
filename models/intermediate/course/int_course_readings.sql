{{ config(materialized='view') }}

select
    readings.stay_id,
    readings.variable,
    readings.value,
    readings.level,
    stays.last_hour,
    coalesce(readings.hours, settings.window_from) as hours
from {{ ref('course_readings') }} as readings
inner join {{ ref('int_course_stays') }} as stays on readings.stay_id = stays.stay_id
cross join {{ study('settings') }} as settings
where coalesce(readings.hours, settings.window_from) < stays.last_hour
