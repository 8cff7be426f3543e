{{ config(materialized='ephemeral') }}

with cells as (
    select
        cells.stay_row,
        cells.role,
        cells.raw_value,
        cells.value,
        {{ on_clock_of('stays', 'cells') }} as moment
    from {{ ref('stg_stay_cells') }} as cells
    inner join {{ ref('stg_files__stays') }} as stays on cells.stay_row = stays.stay_row
    where cells.status = 'used'
),

facts as (
    select
        stay_row,
        max(case when role = 'admission' then {{ id_key('raw_value') }} end) as admission_id,
        max(case when role = 'discharged_at' then moment end) as discharged_at,
        max(case when role = 'left_hospital_at' then moment end) as left_hospital_at,
        max(case when role = 'event_date' then moment end) as died_at,
        max(case when role = 'last_contact' then moment end) as last_contact_at,
        max(case when role = 'weight' then value end) as weight
    from cells
    group by stay_row
)

select
    stays.stay_id,
    stays.stay_key,
    stays.patient_id,
    facts.admission_id,
    stays.time_zero as admitted_at,
    facts.discharged_at,
    facts.left_hospital_at,
    facts.died_at,
    facts.last_contact_at,
    facts.weight
from {{ ref('stg_files__stays') }} as stays
left join facts on stays.stay_row = facts.stay_row
