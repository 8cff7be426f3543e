select stays.stay_id, fields.name as comparator, taken.value
from {{ ref('int_values') }} as taken
inner join {{ study('fields') }} as fields on taken.field_id = fields.field_id
inner join {{ ref('int_stays') }} as stays on taken.position = stays.position
where fields.role = 'comparator'
union all
select stays.stay_id, 'n_readings' as comparator, cast(coalesce(totals.n_readings, 0) as double) as value
from {{ ref('int_stays') }} as stays
inner join {{ study('settings') }} as settings on settings.counts_readings
left join {{ ref('int_reading_totals') }} as totals on stays.stay_number = totals.stay_number
