with chosen as (
    select
        hours.stay_id,
        hours.hour,
        hours.clock_hour,
        {% for organ in ['respiration', 'coagulation', 'liver', 'cardiovascular', 'renal'] %}
            case
                when settings.definitions = 'published' then hours.{{ organ }}_published else hours.{{ organ }}
            end as {{ organ }},
        {% endfor %}
        hours.cns
    from {{ ref('int_sofa_hours') }} as hours
    cross join {{ study('settings') }} as settings
)

select
    stay_id,
    cast(hour as integer) as hour,
    {{ from_epoch_seconds('cast(clock_hour as bigint) * 3600') }} as ends_at,
    respiration,
    coagulation,
    liver,
    cardiovascular,
    cns,
    renal,
    {{ sofa_total() }} as sofa,
    {{ n_organs_measured() }} as n_organs_measured
from chosen
