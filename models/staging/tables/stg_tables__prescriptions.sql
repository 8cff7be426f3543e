{{ config(materialized='ephemeral') }}

select
    episodes.source,
    episodes.file_number,
    episodes.row_number,
    episodes.patient_id,
    episodes.admission_id,
    episodes.stay_id,
    episodes.route,
    episodes.started_at,
    episodes.ended_at,
    episodes.raw_value,
    episodes.status,
    episodes.name as drug,
    case when not settings.has_other_drugs then true end as is_antibiotic
from {{ ref('stg_tables__episodes') }} as episodes
cross join {{ study('settings') }} as settings
where episodes.source = 'antibiotics'
