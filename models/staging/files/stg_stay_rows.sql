with not_kept as (
    select distinct stay_row
    from {{ ref('stg_stay_cells') }}
    where role = 'keep' and meaning <> 'listed'
),

screened as (
    select
        raw.stay_row,
        raw.file_number,
        raw.row_number,
        raw.stay_id,
        raw.visit_number,
        {{ id_key('raw.stay_id') }} as stay_key,
        case
            when not {{ means_missing('lower(raw.patient_id)') }} then {{ id_key('raw.patient_id') }}
        end as patient_id,
        case
            when not_kept.stay_row is not null then 'not_kept'
            when raw.visit_number is null then 'other_visit'
            when {{ means_missing('lower(raw.stay_id)') }} then 'missing_id'
        end as exclusion
    from {{ source('landed', 'raw_stays') }} as raw
    left join not_kept on raw.stay_row = not_kept.stay_row
),

counted as (
    select
        *,
        count(*) over (partition by stay_key, exclusion) as n_with_id,
        min(case when visit_number = 0 then stay_row end) over (partition by stay_key, exclusion) as main_row
    from screened
),

-- A digest of what the cells mean, not of how they are spelled. It tells repeats apart, and orders stays without ids.
contents as (
    select
        cells.stay_row,
        sum(
            {{ text_digest("concat_ws(
                '|', cells.field_id, cast(cells.is_later as integer), cast(cells.value as decimal(38, 6)),
                cells.qualifier, coalesce(nullif(cells.meaning, ''), cells.level),
                cast(cells.day_number as bigint), cast(cells.clock_seconds as bigint)
            )") }}
        ) as content_digest
    from {{ ref('stg_stay_cells') }} as cells
    inner join counted on cells.stay_row = counted.stay_row
    cross join {{ source('landed', 'study_settings') }} as settings
    where
        cells.status = 'used'
        and cells.role <> 'keep'
        -- Without ids, a column that only selects the cohort must not change the order of its stays.
        and case when settings.has_ids then counted.n_with_id > 1 else cells.role <> 'criterion' end
    group by cells.stay_row
),

digested as (
    select counted.*, concat_ws('|', contents.content_digest, counted.patient_id) as content_digest
    from counted
    left join contents on counted.stay_row = contents.stay_row
),

compared as (
    select
        *,
        first_value(row_number) over same_id as first_row_number,
        first_value(stay_row) over same_id as first_stay_row,
        first_value(content_digest) over same_id as first_digest
    from digested
    window same_id as (partition by stay_key, exclusion, visit_number order by stay_row)
)

select
    stay_row,
    file_number,
    row_number,
    first_row_number,
    stay_id,
    stay_key,
    visit_number,
    patient_id,
    content_digest,
    case when exclusion is null and stay_row = first_stay_row then main_row end as main_row,
    case
        when exclusion is not null then exclusion
        when main_row is null then 'outside_cohort'
        when stay_row = main_row then 'used'
        when stay_row = first_stay_row then 'later_visit'
        when content_digest = first_digest then 'duplicate'
        else 'conflicting_duplicate'
    end as status
from compared
