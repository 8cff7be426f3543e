{{ config(materialized='ephemeral') }}

select episodes.*, episodes.name as drug, case when not settings.has_other_drugs then true end as is_antibiotic
from {{ ref('stg_tables__episodes') }} as episodes
cross join {{ study('settings') }} as settings
where episodes.source = 'antibiotics'
