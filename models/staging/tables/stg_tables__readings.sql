{{ config(materialized='ephemeral') }}

{% set tube = '(^|[^a-z])(t|ett?|vt)([^a-z]|$)|intub|tube|trach' %}

with readings as (
    select
        readings.*,
        fields.name as concept,
        stays.stay_key,
        {{ epoch_seconds('stays.time_zero') }} + round(readings.hours * 3600) as seconds,
        coalesce(
            fields.name = 'gcs_verbal'
            and readings.status in ('unreadable', 'not_assessable', 'verbal_not_assessable')
            and {{ matches('lower(readings.raw_value)', tube) }},
            false
        ) as is_intubated
    from {{ ref('stg_files__readings') }} as readings
    inner join {{ study('fields') }} as fields on readings.field_id = fields.field_id
    left join {{ ref('stg_files__stays') }} as stays on readings.stay_id = stays.stay_id
    where readings.source = 'measurements'
)

select
    source,
    file_number,
    row_number,
    cast(null as string) as patient_id,
    cast(null as string) as admission_id,
    stay_key as stay_id,
    concept,
    code_number,
    {{ from_epoch_seconds('seconds') }} as observed_at,
    value,
    qualifier,
    case
        when is_intubated then 'intubated'
        when concept in ('pao2', 'paco2', 'sao2') then 'arterial'
        else level
    end as label,
    cast(null as string) as specimen_id,
    cast(null as {{ type_local_timestamp() }}) as entered_at,
    raw_value,
    unknown_unit,
    case when status = 'used' and seconds is null then 'no_time' when is_intubated then 'used' else status end as status
from readings
