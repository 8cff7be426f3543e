{{ config(materialized='ephemeral') }}

with units as (
    select units.*, fields.name as concept
    from {{ study('fields') }} as fields
    inner join {{ source('landed', 'study_units') }} as units on fields.field_id = units.field_id
),

converted as (
    select
        readings.*,
        fields.name as concept,
        fields.kind = 'code' as is_text,
        case
            -- FiO2 is charted as a percentage or as a fraction, under one item.
            when units.concept in ('fio2', 'gas_fio2') and readings.value <= 1 then readings.value
            when units.multiply_by = 1 and units.divide_by = 1 then readings.value
            else {{ to_canonical('readings.value', 'units') }}
        end as canonical
    from {{ source('records', 'raw_item_readings') }} as readings
    inner join {{ study('fields') }} as fields on readings.field_id = fields.field_id
    left join units on readings.field_id = units.field_id and readings.unit = units.spelling
)

select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    stay_id,
    concept,
    code_number,
    observed_at,
    case when not is_text then canonical end as value,
    cast(null as string) as qualifier,
    case
        when label is null then null
        when concept = 'gcs_verbal' then case when lower(label) = 'no response-ett' then 'intubated' end
        when concept = 'gas_specimen' and lower(label) = 'art.' then 'arterial'
        else label
    end as label,
    specimen_id,
    entered_at,
    case when observed_at is null or canonical is null then cast(value as string) end as raw_value,
    case when value is not null and canonical is null then unit end as unknown_unit,
    case
        when observed_at is null then 'no_time'
        when is_text then case when label is null then 'missing' else 'used' end
        when canonical is not null then 'used'
        -- That these were charted counts, whatever their values.
        when concept in ('heart_rate', 'oxygen_flow') and value is null then 'used'
        when concept = 'gcs_verbal' and lower(label) = 'no response-ett' then 'used'
        when value is null then 'missing'
        else 'unknown_unit'
    end as status
from converted
