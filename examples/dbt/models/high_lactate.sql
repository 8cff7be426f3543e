select stays.stay_id, stays.outcome, marker_values.value as lactate
from {{ ref('stays') }} as stays
inner join {{ ref('marker_values') }} as marker_values on stays.stay_id = marker_values.stay_id
where marker_values.marker = 'lactate' and marker_values.value > 4
