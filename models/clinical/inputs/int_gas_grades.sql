{% set supported = {
    'grade': "not episodes.any_device and episodes.support = 'invasive'",
    'grade_any_device': "episodes.any_device and episodes.support = 'invasive'",
    'grade_noninvasive': 'not episodes.any_device',
    'grade_published': 'episodes.any_device',
} %}

with gases as (
    select
        stays.stay_id,
        gases.observed_at,
        gases.pao2,
        gases.fio2,
        gases.pf_ratio,
        {% for grade, condition in supported.items() %}
            coalesce(bool_or({{ condition }}), false) as {{ grade | replace('grade', 'is_ventilated') }},
        {% endfor %}
        -- Rounding keeps a ratio on its limit after a conversion of units.
        {{ rounded('gases.pf_ratio', 1) }} as ratio
    from {{ ref('int_blood_gases') }} as gases
    inner join {{ ref('int_stay_spans') }} as stays
        on gases.patient_id = stays.patient_id and gases.observed_at between stays.reads_from and stays.reads_to
    left join {{ ref('int_support_episodes') }} as episodes
        on
            stays.stay_id = episodes.stay_id
            and gases.observed_at between episodes.started_at and episodes.ended_at
            and episodes.support in ('invasive', 'noninvasive')
    group by stays.stay_id, gases.observed_at, gases.pao2, gases.fio2, gases.pf_ratio
)

select
    stay_id,
    observed_at,
    pao2,
    fio2,
    {% for grade in supported %}
        {{ grade | replace('grade', 'is_ventilated') }},
        {{ respiration_grade('ratio', grade | replace('grade', 'is_ventilated')) }} as {{ grade }},
    {% endfor %}
    pf_ratio
from gases
