{{ config(materialized='view') }}

select
    observations.source,
    observations.file_number,
    observations.row_number,
    stays.stay_number,
    fields.field_id,
    observations.is_later or {{ in_later_window('observations.hours', 'settings') }} as is_later,
    observations.hours,
    observations.value,
    observations.qualifier,
    observations.level
from {{ ref('core_observations') }} as observations
inner join {{ study('fields') }} as fields on observations.concept = {{ concept_of('fields') }}
inner join {{ ref('int_source_stays') }} as stays on observations.stay_id = stays.stay_id
cross join {{ study('settings') }} as settings
where
    observations.hours is null
    or {{ in_window('observations.hours', 'settings') }}
    or {{ in_later_window('observations.hours', 'settings') }}
