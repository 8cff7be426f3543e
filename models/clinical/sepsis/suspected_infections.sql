with stays as (
    select patient_id, admission_id, antibiotic_at, max_by(stay_id, admitted_at) as stay_id
    from {{ ref('int_antibiotic_stays') }}
    where is_in_stay
    group by patient_id, admission_id, antibiotic_at
),

orders as (
    select orders.*, settings.definitions = 'published' as body_fluids_only
    from {{ ref('int_antibiotics') }} as orders
    cross join {{ study('settings') }} as settings
    where case when settings.definitions = 'published' then orders.in_published else orders.in_mimic_code end
)

select
    orders.patient_id,
    cast(row_number() over (
        partition by orders.patient_id
        order by orders.started_at nulls first, orders.ended_at nulls first, orders.drug, orders.admission_id
    ) as integer) as order_number,
    stays.stay_id,
    orders.drug as antibiotic,
    orders.started_at as antibiotic_at,
    pairs.culture_at,
    pairs.suspected_at,
    pairs.specimen,
    pairs.is_positive
from orders
left join stays
    on
        orders.patient_id = stays.patient_id
        and orders.admission_id is not distinct from stays.admission_id
        and orders.started_at = stays.antibiotic_at
left join {{ ref('int_culture_pairs') }} as pairs
    on
        orders.patient_id = pairs.patient_id
        and orders.started_at = pairs.antibiotic_at
        and orders.body_fluids_only = pairs.body_fluids_only
