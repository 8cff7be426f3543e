{{ config(materialized='ephemeral') }}

-- A value that its file stores as a number is converted and checked here. Its stand-in text gives the unit.
with converted as (
    select
        readings.*,
        parsed.qualifier,
        parsed.level,
        parsed.plausible_low,
        parsed.plausible_high,
        parsed.status as text_status,
        coalesce(readings.number, parsed.number) as written_number,
        case
            when readings.number is null then parsed.value
            when parsed.status in ('used', 'implausible') then {{ in_canonical_unit('readings.number', 'parsed') }}
        end as unchecked_value,
        replaced.status as replaced_status
    from {{ ref('stg_timed_readings') }} as readings
    inner join {{ ref('stg_values') }} as parsed
        on
            parsed.source = 'measurements'
            and readings.field_id = parsed.field_id
            and readings.raw_value = parsed.raw_value
            and readings.raw_unit = parsed.raw_unit
    left join {{ ref('stg_replaced_readings') }} as replaced
        on
            readings.file_number = replaced.file_number
            and readings.row_number = replaced.row_number
            and readings.code_number = replaced.code_number
)

select
    file_number,
    row_number,
    stay_id,
    field_id,
    code_number,
    raw_value,
    raw_unit,
    raw_time,
    number,
    written_number,
    qualifier,
    level,
    hours,
    day_number,
    clock_seconds,
    zone_seconds,
    is_utc,
    is_typed_moment,
    time_status,
    replaced_status,
    case when {{ is_implausible('unchecked_value') }} then null else unchecked_value end as value,
    case
        when unchecked_value is null then text_status
        when {{ is_implausible('unchecked_value') }} then 'implausible'
        else 'used'
    end as value_status
from converted
