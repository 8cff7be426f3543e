-- A suspicion can lie 24 hours before a stay's first hour or 48 after its last, and its antibiotic 96 hours later.
with stays as (
    select
        spans.stay_id,
        spans.patient_id,
        spans.admitted_at,
        spans.discharged_at,
        least(spans.charted_from, spans.admitted_at) - interval 72 hours as shown_from,
        spans.charted_to + interval 146 hours as shown_to,
        settings.definitions = 'published' as is_published
    from {{ ref('int_stay_spans') }} as spans
    cross join {{ study('settings') }} as settings
),

of_patients as (
    select
        patient_id,
        'culture' as kind,
        specimen as name,
        taken_at as started_at,
        cast(null as {{ type_local_timestamp() }}) as ended_at,
        cast(cast(is_positive as integer) as double) as value,
        true as in_mimic_code,
        is_body_fluid as in_published
    from {{ ref('int_cultures') }}
    union all
    select
        patient_id,
        'antibiotic' as kind,
        drug as name,
        started_at,
        ended_at,
        null as value,
        in_mimic_code,
        in_published
    from {{ ref('int_antibiotics') }}
    union all
    select
        patient_id,
        'lactate' as kind,
        'lactate' as name,
        observed_at as started_at,
        null as ended_at,
        value,
        true as in_mimic_code,
        true as in_published
    from {{ ref('core_record_readings') }}
    where concept = 'lactate' and value is not null
)

select stays.stay_id, stays.patient_id, events.kind, events.name, events.started_at, events.ended_at, events.value
from of_patients as events
inner join stays
    on events.patient_id = stays.patient_id and events.started_at between stays.shown_from and stays.shown_to
where case when stays.is_published then events.in_published else events.in_mimic_code end
union all
select
    stays.stay_id,
    stays.patient_id,
    'infusion' as kind,
    infusions.drug as name,
    infusions.run_started_at as started_at,
    max(infusions.ended_at) as ended_at,
    max(infusions.rate) as value
from {{ ref('int_infusions') }} as infusions
inner join stays on infusions.stay_id = stays.stay_id
group by stays.stay_id, stays.patient_id, infusions.drug, infusions.run_started_at
union all
select
    stay_id,
    patient_id,
    'stay' as kind,
    'stay' as name,
    admitted_at as started_at,
    discharged_at as ended_at,
    null as value
from stays
