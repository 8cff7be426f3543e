select stays.stay_id, fields.name as covariate, taken.value, taken.level, taken.qualifier
from {{ ref('int_values') }} as taken
inner join {{ study('fields') }} as fields on taken.field_id = fields.field_id
inner join {{ ref('int_stays') }} as stays on taken.position = stays.position
where fields.role = 'covariate' and not taken.is_later
