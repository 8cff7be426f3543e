{#
    A sliding maximum of each of these columns would take longer than all other clinical models together. So an hour's
    grades are bits of two numbers: five bits per column, one for each grade. The OR of 24 hours holds every grade seen.
#}
{% set packed = {
    'gas_bits': ['respiration', 'respiration_any_device', 'respiration_noninvasive', 'respiration_published'],
    'other_bits': [
        'coagulation', 'coagulation_published', 'liver', 'liver_published', 'renal', 'renal_published',
        'cardiovascular', 'cardiovascular_published', 'cns',
    ],
} %}
{% set gas, other = packed.values() %}

with stays as (
    select spans.stay_id, spans.first_clock_hour, spans.first_clock_hour + spans.last_hour as last_clock_hour
    from {{ ref('int_stay_spans') }} as spans
    cross join {{ study('settings') }} as settings
    where spans.last_hour >= 0 and (spans.has_heart_rate or settings.definitions = 'published')
),

-- An hour is numbered by its end. An infusion counts in each hour at whose end it runs.
grades as (
    select
        stay_id,
        {{ each_integer('first_clock_hour', 'last_clock_hour') }} as clock_hour,
        0 as gas_bits,
        0 as other_bits
    from stays
    union all
    select
        stay_id,
        {{ hour_ceiling('observed_at') }} as clock_hour,
        {{ grade_bit('grade', gas, ['respiration']) }}
        + {{ grade_bit('grade_any_device', gas, ['respiration_any_device']) }}
        + {{ grade_bit('grade_noninvasive', gas, ['respiration_noninvasive']) }}
        + {{ grade_bit('grade_published', gas, ['respiration_published']) }} as gas_bits,
        0 as other_bits
    from {{ ref('int_gas_grades') }}
    union all
    select
        stay_id,
        {{ hour_ceiling('observed_at') }} as clock_hour,
        0 as gas_bits,
        case
            {% for organ in ['coagulation', 'liver', 'renal'] %}
                when organ = '{{ organ }}' and is_of_admission
                    then {{ grade_bit('grade', other, [organ, organ ~ '_published']) }}
                when organ = '{{ organ }}' then {{ grade_bit('grade', other, [organ ~ '_published']) }}
            {% endfor %}
        end as other_bits
    from {{ ref('int_lab_grades') }}
    union all
    select
        stay_id,
        {{ hour_ceiling('observed_at') }} as clock_hour,
        0 as gas_bits,
        {{ grade_bit('grade', other, ['cardiovascular', 'cardiovascular_published']) }} as other_bits
    from {{ ref('int_pressure_grades') }}
    union all
    select
        stay_id,
        {{ each_integer(hour_floor('started_at') ~ ' + 1', hour_floor('ended_at')) }} as clock_hour,
        0 as gas_bits,
        case
            when ran_an_hour then {{ grade_bit('grade', other, ['cardiovascular', 'cardiovascular_published']) }}
            else {{ grade_bit('grade', other, ['cardiovascular']) }}
        end as other_bits
    from {{ ref('int_infusions') }}
    where grade is not null and {{ hour_floor('started_at') }} < {{ hour_floor('ended_at') }}
    union all
    select
        stay_id,
        {{ hour_ceiling('observed_at') }} as clock_hour,
        0 as gas_bits,
        {{ grade_bit('grade', other, ['cns']) }} as other_bits
    from {{ ref('int_coma_grades') }}
    union all
    select
        stay_id,
        {{ hour_ceiling('observed_at') }} as clock_hour,
        0 as gas_bits,
        {{ grade_bit(urine_grade('max(ml_per_day)'), other, ['renal', 'renal_published']) }} as other_bits
    from {{ ref('int_urine_rates') }}
    where ml_per_day is not null
    group by stay_id, {{ hour_ceiling('observed_at') }}
),

hours as (
    select stay_id, clock_hour, bit_or(gas_bits) as gas_bits, bit_or(other_bits) as other_bits
    from grades
    group by stay_id, clock_hour
),

days as (
    select
        stay_id,
        clock_hour,
        bit_or(gas_bits) over last_day as gas_bits,
        bit_or(other_bits) over last_day as other_bits
    from hours
    window last_day as (partition by stay_id order by clock_hour range between 23 preceding and current row)
),

worst as (
    select
        days.stay_id,
        days.clock_hour,
        {% for bits, columns in packed.items() %}
            {% for column in columns %}
                {{ highest_grade('days.' ~ bits, loop.index0) }} as {{ column }},
            {% endfor %}
        {% endfor %}
        days.clock_hour - stays.first_clock_hour as hour
    from days
    inner join stays
        on days.stay_id = stays.stay_id and days.clock_hour between stays.first_clock_hour and stays.last_clock_hour
)

select
    *,
    {% for definitions in hourly_variants() %}
        {{ hourly_total(definitions) }} as sofa_{{ definitions }},
    {% endfor %}
    {{ hourly_total('mimic_code') }} as sofa_mimic_code
from worst
