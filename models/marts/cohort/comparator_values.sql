with fields as (
    select * from {{ study('fields') }}
),

reading_counts as (
    select readings.stay_number, count(*) as n_readings
    from {{ ref('int_readings') }} as readings
    inner join fields on readings.field_id = fields.field_id
    where
        readings.hours is not null and not readings.is_later and fields.role = 'marker'
        and readings.source <> 'computed'
    group by readings.stay_number
)

select stays.stay_id, fields.name as comparator, taken.value
from {{ ref('int_values') }} as taken
inner join fields on taken.field_id = fields.field_id
inner join {{ ref('int_stays') }} as stays on taken.position = stays.position
where fields.role = 'comparator'
union all
select stays.stay_id, 'n_readings' as comparator, cast(coalesce(reading_counts.n_readings, 0) as double) as value
from {{ ref('int_stays') }} as stays
inner join {{ study('settings') }} as settings on settings.counts_readings
left join reading_counts on stays.stay_number = reading_counts.stay_number
