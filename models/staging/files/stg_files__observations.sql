{{ config(materialized='ephemeral') }}

select
    readings.stay_id,
    {{ concept_of('fields') }} as concept,
    readings.hours,
    readings.is_later,
    readings.value,
    readings.qualifier,
    readings.level,
    readings.source,
    readings.file_number,
    readings.row_number
from {{ variable_readings() }} as readings
inner join {{ source('landed', 'study_fields') }} as fields on readings.field_id = fields.field_id
where readings.status = 'used' and fields.role in ('marker', 'covariate', 'comparator', 'criterion')
