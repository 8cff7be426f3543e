with specimens as (
    select distinct specimen from {{ ref('core_record_cultures') }}
),

screening as (
    select distinct specimens.specimen
    from specimens
    inner join {{ ref('screening_specimens') }} as names on contains(lower(specimens.specimen), lower(names.name_part))
)

select
    cultures.culture_id,
    cultures.patient_id,
    cultures.taken_at,
    cultures.has_time,
    cultures.specimen,
    cultures.is_positive,
    screening.specimen is null as is_body_fluid
from {{ ref('core_record_cultures') }} as cultures
left join screening on cultures.specimen = screening.specimen
