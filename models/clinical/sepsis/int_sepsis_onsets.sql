with suspicions as (
    select orders.*, pairs.body_fluids_only, pairs.culture_at, pairs.suspected_at
    from {{ ref('int_antibiotic_stays') }} as orders
    inner join {{ ref('int_culture_pairs') }} as pairs
        on orders.patient_id = pairs.patient_id and orders.antibiotic_at = pairs.antibiotic_at
),

moments as (
    select distinct stay_id, suspected_at from suspicions
),

-- Every whole hour from 48 hours before the suspicion to 24 hours after it.
windows as (
    select
        stay_id,
        suspected_at,
        {{ each_integer(hour_ceiling('suspected_at') ~ ' - 48', hour_floor('suspected_at') ~ ' + 24') }} as clock_hour
    from moments
),

dysfunction as (
    select
        windows.stay_id,
        {% for definitions in ['mimic_code'] + hourly_variants() %}
            min(case when hours.sofa_{{ definitions }} >= 2 then hours.clock_hour end) as hour_{{ definitions }},
        {% endfor %}
        windows.suspected_at
    from windows
    inner join {{ ref('int_sofa_hours') }} as hours
        on windows.stay_id = hours.stay_id and windows.clock_hour = hours.clock_hour
    group by windows.stay_id, windows.suspected_at
),

candidates as (
    select
        sets.definitions,
        sets.is_chosen,
        suspicions.stay_id,
        suspicions.patient_id,
        suspicions.suspected_at,
        suspicions.antibiotic_at,
        suspicions.culture_at,
        case sets.definitions
            {% for definitions in hourly_variants() %}
                when '{{ definitions }}' then dysfunction.hour_{{ definitions }}
            {% endfor %}
            else dysfunction.hour_mimic_code
        end as clock_hour
    from suspicions
    inner join dysfunction
        on suspicions.stay_id = dysfunction.stay_id and suspicions.suspected_at = dysfunction.suspected_at
    inner join {{ ref('int_definitions') }} as sets
        on suspicions.body_fluids_only = ({{ follows('sets.definitions', 'body_fluid_cultures') }})
    where
        (suspicions.is_in_stay or {{ follows('sets.definitions', 'antibiotic_outside_icu') }})
        and case
            when {{ follows('sets.definitions', 'systemic_antibiotics') }} then suspicions.in_published
            else suspicions.in_mimic_code
        end
),

ranked as (
    select
        *,
        row_number() over (partition by definitions, stay_id order by suspected_at, antibiotic_at, culture_at) as place
    from candidates
    where clock_hour is not null
)

select
    definitions,
    is_chosen,
    stay_id,
    patient_id,
    suspected_at,
    antibiotic_at,
    culture_at,
    {{ from_epoch_seconds('cast(clock_hour as bigint) * 3600') }} as sofa_at
from ranked
where place = 1
