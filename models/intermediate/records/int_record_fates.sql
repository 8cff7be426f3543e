{{ config(materialized='ephemeral') }}

with facts as (
    select source, file_number, row_number, patient_id from {{ source('records', 'raw_mimic_patients') }}
    union all
    select source, file_number, row_number, patient_id from {{ source('records', 'raw_mimic_admissions') }}
    union all
    select source, file_number, row_number, patient_id from {{ source('records', 'raw_meds_events') }}
    where kind <> 'INFUSION_START'
),

patients as (
    select distinct patient_id from {{ ref('stg_records__stays') }}
)

select source, file_number, row_number, stay_id, concept, value, raw_value, unknown_unit, status
from {{ ref('stg_records__reading_rows') }}

union all

select source, file_number, row_number, stay_id, concept, rate as value, raw_value, unknown_unit, status
from {{ ref('stg_records__treatment_rows') }}

{% for name, concept in {'prescription': 'antibiotics', 'culture': 'cultures'}.items() %}
    union all

    select
        source,
        file_number,
        row_number,
        stay_id,
        '{{ concept }}' as concept,
        cast(null as double) as value,
        raw_value,
        cast(null as string) as unknown_unit,
        status
    from {{ ref('stg_records__' ~ name ~ '_rows') }}
{% endfor %}

union all

select
    facts.source,
    facts.file_number,
    facts.row_number,
    cast(null as string) as stay_id,
    cast(null as string) as concept,
    cast(null as double) as value,
    cast(null as string) as raw_value,
    cast(null as string) as unknown_unit,
    case when patients.patient_id is null then 'outside_cohort' else 'used' end as status
from facts
left join patients on facts.patient_id = patients.patient_id
