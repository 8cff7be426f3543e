{{ config(materialized='view') }}

-- A stay that a criterion excluded for lack of a value may have had one that was unusable. That fault still counts.
with lacked as (
    select distinct stays.stay_id, needed.field_id, reasons.reason
    from {{ ref('int_exclusions') }} as exclusions
    inner join {{ ref('int_source_stays') }} as stays on exclusions.stay_number = stays.stay_number
    inner join {{ study('criteria') }} as criteria on exclusions.step = criteria.step
    left join {{ study('fields') }} as variables on criteria.concept = {{ concept_of('variables') }}
    inner join {{ study('fields') }} as needed
        on
            coalesce(variables.role, 'time_zero') = needed.role
            and coalesce(variables.readings_of, 'stays.time_zero') = needed.name
    inner join {{ ref('reasons') }} as reasons on reasons.is_fault
    where exclusions.lacks_value
)

select
    readings.source,
    readings.file_number,
    readings.row_number,
    readings.stay_id,
    readings.field_id,
    readings.is_later,
    readings.raw_value,
    readings.unknown_unit,
    readings.parsed_status,
    case when stays.position is null and lacked.stay_id is null then 'outside_cohort' else readings.status end as status
from {{ ref('int_windowed_readings') }} as readings
left join {{ ref('int_stays') }} as stays on readings.stay_id = stays.stay_id
left join lacked
    on
        readings.stay_id = lacked.stay_id
        and readings.field_id = lacked.field_id
        and readings.parsed_status = lacked.reason
