{{ config(materialized='ephemeral') }}

{% set organs = ['respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal'] %}

with wanted as (
    select distinct record_concept as concept
    from {{ study('fields') }}
    where role <> 'record' and record_concept is not null
),

arterial_gases as (
    select distinct patient_id, observed_at, coalesce(specimen_id, '') as specimen_id
    from {{ ref('stg_records__readings') }}
    where concept = 'gas_specimen' and label = 'arterial'
),

coma_scores as (
    select
        stay_id,
        observed_at,
        min(source) as source,
        min(file_number) as file_number,
        min(row_number) as row_number,
        max(label) as label,
        min(case when concept = 'gcs_eye' then value end)
        + min(case when concept = 'gcs_verbal' then coalesce(value, 1) end)
        + min(case when concept = 'gcs_motor' then value end) as value
    from {{ ref('stg_records__readings') }}
    where concept in ('gcs_eye', 'gcs_verbal', 'gcs_motor') and 'computed:gcs' in (select wanted.concept from wanted)
    group by stay_id, observed_at
),

computed as (
    -- A score is dated by the end of its hour.
    select
        scores.stay_id,
        wanted.concept,
        scores.ends_at as observed_at,
        case wanted.concept
            {% for organ in organs %}
                when 'computed:sofa_{{ organ }}' then scores.{{ organ }}
            {% endfor %}
            when 'computed:sofa' then scores.sofa
        end as value
    from {{ ref('int_record_known_sofa') }} as scores
    inner join wanted on wanted.concept like 'computed:sofa%'
    union all
    select ratios.stay_id, wanted.concept, ratios.observed_at, ratios.pf_ratio as value
    from {{ ref('pf_ratios') }} as ratios
    inner join wanted on wanted.concept = 'computed:pf_ratio'
)

select
    readings.source,
    readings.file_number,
    readings.row_number,
    readings.code_number,
    readings.patient_id,
    readings.stay_id,
    readings.concept,
    readings.observed_at,
    readings.value,
    readings.qualifier,
    readings.label
from {{ ref('stg_records__readings') }} as readings
inner join wanted on readings.concept = wanted.concept
left join arterial_gases as gases
    on
        readings.patient_id = gases.patient_id
        and readings.observed_at = gases.observed_at
        and coalesce(readings.specimen_id, '') = gases.specimen_id
where
    (readings.value is not null or readings.label = 'intubated')
    and (
        readings.concept not in ('pao2', 'paco2', 'sao2') or readings.label = 'arterial' or gases.patient_id is not null
    )

union all

select
    source,
    file_number,
    row_number,
    cast(null as integer) as code_number,
    cast(null as string) as patient_id,
    stay_id,
    'computed:gcs' as concept,
    observed_at,
    value,
    cast(null as string) as qualifier,
    label
from coma_scores
where value is not null

union all

select
    'computed' as source,
    cast(null as integer) as file_number,
    cast(null as bigint) as row_number,
    cast(null as integer) as code_number,
    cast(null as string) as patient_id,
    stay_id,
    concept,
    observed_at,
    cast(value as double) as value,
    cast(null as string) as qualifier,
    cast(null as string) as label
from computed
where value is not null
