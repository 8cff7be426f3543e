with stays as (
    select stays.*, facts.admitted_at, facts.age, facts.sex, stay_rows.file_number, stay_rows.row_number
    from {{ ref('int_record_stays') }} as stays
    inner join {{ ref('stg_records__stays') }} as facts on stays.stay_id = facts.stay_id
    inner join {{ ref('stg_stay_rows') }} as stay_rows on stays.stay_row = stay_rows.stay_row
),

fields as (
    select * from {{ study('fields') }}
    where role <> 'record'
),

owners as (
    select *, concat('stay ', stay_id) as owner from stays
    union all
    select *, concat('patient ', patient_id) as owner from stays
),

-- A laboratory result names no stay. It counts for each stay of the patient in whose time or window it falls.
timed as (
    select
        readings.*,
        stays.stay_id as its_stay_id,
        stays.file_number as stay_file_number,
        stays.row_number as stay_row_number,
        {{ hours_between('stays.time_zero', 'readings.observed_at') }} as hours,
        readings.stay_id is not null or readings.observed_at between stays.admitted_at and stays.ended_at as is_of_stay
    from {{ ref('int_record_variables') }} as readings
    inner join owners as stays
        on
            case
                when readings.stay_id is null then concat('patient ', readings.patient_id)
                else concat('stay ', readings.stay_id)
            end = stays.owner
    where stays.time_zero is not null and readings.concept in (select fields.record_concept from fields)
),

levels as (
    select field_id, lower(spelling) as spelling, min(lower(substr(meaning, 7))) as level
    from {{ source('landed', 'study_spellings') }}
    where meaning like 'level:%'
    group by field_id, lower(spelling)
),

given as (
    select
        timed.source,
        coalesce(timed.file_number, timed.stay_file_number) as file_number,
        coalesce(timed.row_number, timed.stay_row_number) as row_number,
        timed.its_stay_id as stay_id,
        fields.field_id,
        timed.code_number,
        timed.hours,
        timed.value,
        timed.qualifier,
        cast(null as string) as level,
        case when timed.label = 'intubated' then 'verbal_not_assessable' end as fault
    from timed
    inner join fields on timed.concept = fields.record_concept
    cross join {{ study('settings') }} as settings
    where
        timed.is_of_stay
        or {{ in_window('timed.hours', 'settings') }}
        or {{ in_later_window('timed.hours', 'settings') }}
    union all
    select
        'stays' as source,
        stays.file_number,
        stays.row_number,
        stays.stay_id,
        fields.field_id,
        cast(null as integer) as code_number,
        cast(null as double) as hours,
        case when fields.name = 'age' then stays.age end as value,
        cast(null as string) as qualifier,
        case when fields.name = 'sex' then coalesce(levels.level, lower(stays.sex)) end as level,
        cast(null as string) as fault
    from stays
    inner join fields on fields.record_concept in ('computed:age', 'computed:sex')
    left join levels on fields.field_id = levels.field_id and lower(stays.sex) = levels.spelling
),

checked as (
    select
        given.*,
        case
            when given.fault is not null then given.fault
            when given.value is null and given.level is null then 'missing'
            when given.value < fields.plausible_low or given.value > fields.plausible_high then 'implausible'
            else 'used'
        end as status
    from given
    inner join fields on given.field_id = fields.field_id
)

select
    source,
    file_number,
    row_number,
    stay_id,
    field_id,
    code_number,
    false as is_later,
    hours,
    case when status = 'used' then value end as value,
    qualifier,
    level,
    case when status <> 'used' then cast(value as string) end as raw_value,
    cast(null as string) as unknown_unit,
    status
from checked

union all

select
    source,
    file_number,
    row_number,
    stay_id,
    field_id,
    code_number,
    is_later,
    hours,
    value,
    qualifier,
    level,
    raw_value,
    unknown_unit,
    status
from {{ ref('stg_files__readings') }}
where source = 'stays'
