{% set organs = ['respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal'] %}

with stays as (
    select
        spans.stay_id,
        spans.admitted_at,
        spans.discharged_at,
        spans.reads_to,
        settings.definitions = 'published' as is_published
    from {{ ref('int_stay_spans') }} as spans
    cross join {{ study('settings') }} as settings
    where
        settings.runs_course
        or exists (
            select 1 from {{ study('fields') }} as fields
            where fields.record_concept like 'computed:sofa%'
        )
),

-- An episode is known to have lasted only at the next entry. Until then, the charted support is taken to go on.
supports as (
    select
        states.stay_id,
        states.support,
        states.observed_at as started_at,
        least(
            lead(states.observed_at) over (partition by states.stay_id order by states.observed_at),
            states.observed_at + interval 14 hours
        ) as ended_at
    from {{ ref('int_support_states') }} as states
    inner join stays on states.stay_id = stays.stay_id and states.any_device = stays.is_published
    union all
    select stay_id, replace(concept, '_ventilation', '') as support, started_at, ended_at
    from {{ ref('core_record_treatments') }}
    where concept in ('invasive_ventilation', 'noninvasive_ventilation')
),

gases as (
    select
        gases.stay_id,
        gases.observed_at,
        {{ rounded('gases.pf_ratio', 1) }} as ratio,
        bool_or(supports.support = 'invasive' or (supports.support = 'noninvasive' and stays.is_published))
            as is_supported
    from {{ ref('int_gas_grades') }} as gases
    inner join stays on gases.stay_id = stays.stay_id
    left join supports
        on
            gases.stay_id = supports.stay_id
            and gases.observed_at between supports.started_at and coalesce(supports.ended_at, gases.observed_at)
    group by gases.stay_id, gases.observed_at, gases.pf_ratio
),

readings as (
    select stay_id, observed_at, cast(0 as bigint) as bits
    from {{ ref('core_record_readings') }}
    where concept = 'heart_rate'
    union all
    select
        stay_id,
        observed_at,
        {{ grade_bit(respiration_grade('ratio', 'is_supported'), organs, ['respiration']) }} as bits
    from gases
    union all
    select
        labs.stay_id,
        labs.observed_at,
        case labs.organ
            {% for organ in ['coagulation', 'liver', 'renal'] %}
                when '{{ organ }}' then {{ grade_bit('labs.grade', organs, [organ]) }}
            {% endfor %}
        end as bits
    from {{ ref('int_lab_grades') }} as labs
    inner join stays on labs.stay_id = stays.stay_id
    where labs.is_of_admission or stays.is_published
    union all
    select stay_id, observed_at, {{ grade_bit('grade', organs, ['cardiovascular']) }} as bits
    from {{ ref('int_pressure_grades') }}
    union all
    select stay_id, observed_at, {{ grade_bit('grade', organs, ['cns']) }} as bits
    from {{ ref('int_coma_grades') }}
    union all
    select
        stay_id,
        max(observed_at) as observed_at,
        {{ grade_bit(urine_grade('max(known_ml_per_day)'), organs, ['renal']) }} as bits
    from {{ ref('int_urine_rates') }}
    where stay_id in (select stays.stay_id from stays)
    group by stay_id, {{ hour_ceiling('observed_at') }}
),

-- A drug that must run for an hour counts from when it has.
infusions as (
    select
        infusions.stay_id,
        infusions.grade,
        {{ hour_floor('infusions.started_at') }} + 1 as first_hour,
        {{ hour_floor('case when infusions.is_running then stays.reads_to else infusions.ended_at end') }} as last_hour,
        case when stays.is_published then {{ hour_ceiling('infusions.run_started_at') }} + 1 end as known_from
    from {{ ref('int_infusions') }} as infusions
    inner join stays on infusions.stay_id = stays.stay_id
    where infusions.ran_an_hour or infusions.run_goes_on or not stays.is_published
),

infusion_hours as (
    select stay_id, grade, known_from, {{ each_integer('first_hour', 'last_hour') }} as clock_hour
    from infusions
    where first_hour <= last_hour
),

grades as (
    select stay_id, {{ hour_ceiling('observed_at') }} as clock_hour, bits, true as is_reading
    from readings
    where stay_id in (select stays.stay_id from stays)
    union all
    select
        stay_id,
        greatest(clock_hour, known_from) as clock_hour,
        {{ grade_bit('grade', organs, ['cardiovascular']) }} as bits,
        false as is_reading
    from infusion_hours
),

hours as (
    select stay_id, clock_hour, bit_or(bits) as bits, bool_or(is_reading) as has_reading
    from grades
    group by stay_id, clock_hour
),

days as (
    select stay_id, clock_hour, has_reading, bit_or(bits) over last_day as bits
    from hours
    window last_day as (partition by stay_id order by clock_hour range between 23 preceding and current row)
),

-- An hour with no reading has no row. Having one would tell that the charting went on afterwards.
worst as (
    select
        days.stay_id,
        {% for organ in organs %}
            {{ highest_grade('days.bits', loop.index0) }} as {{ organ }},
        {% endfor %}
        {{ from_epoch_seconds('cast(days.clock_hour as bigint) * 3600') }} as ends_at
    from days
    inner join stays on days.stay_id = stays.stay_id
    where
        days.has_reading
        and days.bits > 0
        and days.clock_hour >= {{ hour_ceiling('stays.admitted_at') }}
        and coalesce(days.clock_hour <= {{ hour_ceiling('stays.discharged_at') }}, true)
)

select stay_id, ends_at, {{ organs | join(', ') }}, {{ sofa_total() }} as sofa
from worst
