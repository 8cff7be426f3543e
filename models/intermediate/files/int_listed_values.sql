with listed as (
    select distinct field_id, {{ code_key(plain_text('spelling')) }} as code
    from {{ source('landed', 'study_spellings') }}
    where source = 'stays' and meaning = 'listed'
),

levels as (
    select distinct field_id, level from {{ ref('int_summaries') }}
),

found as (
    select distinct field_id, code
    from {{ ref('stg_spellings') }}
    where meaning = 'listed'
)

select fields.name as field, count(*) - count(found.code) as n_absent
from listed
inner join {{ source('landed', 'study_fields') }} as fields on listed.field_id = fields.field_id
left join found on listed.field_id = found.field_id and listed.code = found.code
group by fields.name

union all

select 'measurements.keep' as field, n_absent_values as n_absent
from {{ source('landed', 'raw_sources') }}
where n_absent_values > 0

union all

select concat('cohort.', criteria.name) as field, count(*) as n_absent
from {{ study('criteria') }} as criteria
inner join {{ study('fields') }} as fields on criteria.concept = {{ concept_of('fields') }} and fields.kind = 'code'
left join levels
    on fields.field_id = levels.field_id and {{ code_key(plain_text('criteria.listed')) }} = levels.level
where not {{ means_missing(plain_text('criteria.listed')) }} and levels.level is null
group by criteria.name
