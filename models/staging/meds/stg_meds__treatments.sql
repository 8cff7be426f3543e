with events as (
    select * from {{ source('records', 'raw_meds_events') }}
),

ends as (
    select patient_id, order_id, field_id, max(observed_at) as ended_at
    from events
    where kind = 'INFUSION_END'
    group by patient_id, order_id, field_id
),

weights as (
    select patient_id, observed_at, max(value) as weight
    from events
    where kind = 'SUBJECT_WEIGHT_AT_INFUSION'
    group by patient_id, observed_at
)

select
    starts.source,
    starts.file_number,
    starts.row_number,
    starts.patient_id,
    starts.admission_id,
    starts.stay_id,
    starts.field_id,
    starts.observed_at as started_at,
    ends.ended_at,
    starts.value as rate,
    -- See stg_mimic_iv__treatments.
    case when starts.unit = 'mg/kg/min' and weights.weight = 1 then 'mcg/kg/min' else starts.unit end as unit,
    weights.weight,
    cast(null as string) as raw_value,
    case
        when starts.value is null then 'missing'
        when starts.observed_at is null then 'no_time'
        when starts.stay_id is null then 'outside_cohort'
        when starts.order_id is null then 'missing_id'
        else 'used'
    end as status
from events as starts
left join ends
    on starts.patient_id = ends.patient_id and starts.order_id = ends.order_id and starts.field_id = ends.field_id
left join weights on starts.patient_id = weights.patient_id and starts.observed_at = weights.observed_at
where starts.kind = 'INFUSION_START'
