with cells as (
    select
        -- A value that was computed from the records is listed at its stay's row.
        case when source = 'computed' then 'stays' else source end as source,
        file_number,
        row_number,
        stay_id,
        field_id,
        raw_value,
        status,
        unknown_unit
    from {{ ref('int_reading_fates') }}
    -- The first condition adds nothing but speed: it drops nearly all rows before they are joined to their stays.
    where parsed_status <> 'used' and status not in ('used', 'missing', 'outside_cohort', 'outside_window')
    union all
    select
        derived.source,
        derived.file_number,
        derived.row_number,
        stays.stay_id,
        derived.field_id,
        cast(derived.value as string) as raw_value,
        derived.status,
        cast(null as string) as unknown_unit
    from {{ ref('int_derived_readings') }} as derived
    inner join {{ ref('int_stays') }} as stays on derived.stay_number = stays.stay_number
    where derived.status <> 'used'
    union all
    select
        'stays' as source,
        stay_rows.file_number,
        stay_rows.row_number,
        stays.stay_id,
        fields.field_id,
        cast(stays.days as string) as raw_value,
        'negative_follow_up' as status,
        cast(null as string) as unknown_unit
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('stg_stay_rows') }} as stay_rows on stays.stay_row = stay_rows.stay_row
    inner join {{ source('landed', 'study_settings') }} as settings on stays.days < 0
    inner join {{ source('landed', 'study_fields') }} as fields on settings.follow_up_field_id = fields.field_id
),

issues as (
    select
        cells.source,
        cells.file_number,
        cells.row_number,
        cells.stay_id,
        fields.name as field,
        cells.raw_value,
        cells.status as reason,
        cells.unknown_unit
    from cells
    inner join {{ source('landed', 'study_fields') }} as fields on cells.field_id = fields.field_id
    union all
    select
        'stays' as source,
        file_number,
        row_number,
        case when status <> 'missing_id' then stay_id end as stay_id,
        'stays.id' as field,
        stay_id as raw_value,
        status as reason,
        cast(null as string) as unknown_unit
    from {{ ref('stg_stay_rows') }}
    where status in ('missing_id', 'duplicate', 'conflicting_duplicate')
    {% if reads_records() %}
        union all
        select source, file_number, row_number, stay_id, concept as field, raw_value, status as reason, unknown_unit
        from {{ ref('int_record_fates') }}
        where status not in ('used', 'missing', 'outside_cohort', 'unmapped_code')
    {% endif %}
)

select
    issues.source,
    files.file,
    issues.row_number,
    issues.stay_id,
    issues.field,
    issues.raw_value,
    issues.reason,
    issues.unknown_unit
from issues
inner join {{ source('landed', 'raw_files') }} as files
    on issues.source = files.source and issues.file_number = files.file_number
