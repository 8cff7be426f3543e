select
    cells.stay_row,
    cells.field_id,
    fields.role,
    cells.is_later,
    cells.raw_value,
    cells.raw_unit,
    coalesce(parsed.status, stamps.status) as status,
    parsed.meaning,
    parsed.value,
    parsed.qualifier,
    parsed.level,
    stamps.day_number,
    stamps.clock_seconds,
    stamps.zone_seconds
from {{ source('landed', 'raw_stay_cells') }} as cells
inner join {{ source('landed', 'study_fields') }} as fields on cells.field_id = fields.field_id
left join {{ ref('stg_values') }} as parsed
    on
        parsed.source = 'stays'
        and cells.field_id = parsed.field_id
        and cells.raw_value = parsed.raw_value
        and cells.raw_unit = parsed.raw_unit
left join {{ ref('stg_timestamps') }} as stamps
    on stamps.source = 'stays' and cells.field_id = stamps.field_id and cells.raw_value = stamps.raw_value
