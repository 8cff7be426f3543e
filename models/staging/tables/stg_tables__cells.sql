{{ config(materialized='ephemeral') }}

select
    episodes.source,
    fields.field_id,
    case fields.name
        when 'episodes.start' then episodes.raw_start
        when 'episodes.end' then episodes.raw_end
        when 'episodes.rate' then episodes.raw_rate
        else episodes.raw_weight
    end as raw_value,
    '' as raw_unit
from {{ source('records', 'raw_episodes') }} as episodes
inner join {{ study('fields') }} as fields on fields.role = 'record' and fields.record_concept is null
