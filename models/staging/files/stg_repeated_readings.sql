-- A repeat changes only a sum, a mean or a median: of the marker itself, or of one that is derived from it.
with summaries as (
    select fields.take, reader.name, derivations.first_input, derivations.second_input
    from {{ source('landed', 'study_fields') }} as fields
    inner join {{ source('landed', 'study_fields') }} as reader
        on fields.readings_of = reader.name and fields.role = reader.role
    left join {{ ref('marker_derivations') }} as derivations
        on reader.catalogue_marker = derivations.marker and reader.is_derived
    where fields.take in ('sum', 'mean', 'median')
),

affected as (
    select fields.field_id, max(summaries.take <> 'median') as is_added_up
    from {{ source('landed', 'study_fields') }} as fields
    inner join summaries on fields.name in (summaries.name, summaries.first_input, summaries.second_input)
    where fields.role = 'marker'
    group by fields.field_id
),

numbered as (
    select
        readings.file_number,
        readings.row_number,
        readings.code_number,
        affected.is_added_up,
        settings.count_repeats,
        -- Within a day or a visit, two equal amounts may well be two readings.
        time_field.name in ('measurements.visit', 'measurements.days')
        or coalesce(readings.hours, readings.clock_seconds) is null as is_roughly_timed,
        row_number() over (
            partition by
                {{ id_key('readings.stay_id') }},
                readings.code_number,
                readings.hours,
                readings.day_number,
                readings.clock_seconds,
                readings.zone_seconds,
                readings.value,
                readings.qualifier
            order by readings.file_number, readings.row_number
        ) as place
    from {{ ref('stg_parsed_readings') }} as readings
    inner join affected on readings.field_id = affected.field_id
    cross join {{ source('landed', 'study_settings') }} as settings
    inner join {{ source('landed', 'study_fields') }} as time_field on settings.time_field_id = time_field.field_id
    where readings.value_status = 'used' and readings.replaced_status is null
)

select
    file_number,
    row_number,
    code_number,
    case when is_roughly_timed and count_repeats is null then 'ambiguous_repeat' else 'repeated' end as status
from numbered
where place > 1 and not coalesce(count_repeats, is_roughly_timed and not is_added_up)
