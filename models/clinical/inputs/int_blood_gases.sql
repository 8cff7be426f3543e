with specimens as (
    select
        patient_id,
        max(observed_at) as observed_at,
        max(case when concept = 'pao2' then value end) as pao2,
        max(case when concept = 'gas_fio2' and value > 0.2 and value <= 1 then value end) as own_fio2,
        bool_or(label = 'arterial') as is_arterial
    from {{ ref('core_record_readings') }}
    where concept in ('pao2', 'gas_fio2', 'gas_specimen')
    group by patient_id, specimen_id, case when specimen_id is null then observed_at end
),

charted as (
    select patient_id, observed_at, max(value) as fio2
    from {{ ref('core_record_readings') }}
    where concept = 'fio2' and value between 0.2 and 1
    group by patient_id, observed_at
),

paired as (
    select
        specimens.patient_id,
        specimens.observed_at,
        specimens.pao2,
        coalesce(specimens.own_fio2, max_by(charted.fio2, charted.observed_at)) as fio2
    from specimens
    left join charted
        on
            specimens.patient_id = charted.patient_id
            and charted.observed_at between specimens.observed_at - interval 4 hours and specimens.observed_at
    where specimens.is_arterial and specimens.pao2 > 0
    group by specimens.patient_id, specimens.observed_at, specimens.pao2, specimens.own_fio2
)

select patient_id, observed_at, pao2, fio2, pao2 / fio2 as pf_ratio
from paired
where fio2 is not null
