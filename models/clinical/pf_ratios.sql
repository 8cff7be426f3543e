select
    gases.stay_id,
    gases.observed_at,
    gases.pao2,
    gases.fio2,
    gases.pf_ratio,
    case
        when settings.definitions = 'published' then gases.is_ventilated_published else gases.is_ventilated
    end as is_ventilated
from {{ ref('int_gas_grades') }} as gases
cross join {{ study('settings') }} as settings
