select stays.stay_id, fields.name as marker, taken.value, fields.unit, taken.qualifier, taken.n_readings
from {{ ref('int_values') }} as taken
inner join {{ study('fields') }} as fields on taken.field_id = fields.field_id
inner join {{ ref('int_stays') }} as stays on taken.position = stays.position
where fields.in_panel and not taken.is_later
