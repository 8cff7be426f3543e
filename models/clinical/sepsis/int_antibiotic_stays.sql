select
    orders.patient_id,
    orders.admission_id,
    orders.started_at as antibiotic_at,
    stays.stay_id,
    stays.admitted_at,
    orders.started_at >= stays.admitted_at and coalesce(orders.started_at < stays.discharged_at, true) as is_in_stay,
    bool_or(orders.in_mimic_code) as in_mimic_code,
    bool_or(orders.in_published) as in_published
from {{ ref('int_antibiotics') }} as orders
inner join {{ ref('core_record_stays') }} as stays on orders.patient_id = stays.patient_id
where coalesce(orders.admission_id = stays.admission_id, true)
group by all
