select readings.stay_number, count(*) as n_readings
from {{ ref('int_readings') }} as readings
inner join {{ study('fields') }} as fields on readings.field_id = fields.field_id
where
    readings.hours is not null and not readings.is_later and fields.role = 'marker'
    and readings.source <> 'computed'
group by readings.stay_number
