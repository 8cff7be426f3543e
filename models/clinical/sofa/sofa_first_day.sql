select
    stay_id,
    respiration,
    coagulation,
    liver,
    cardiovascular,
    cns,
    renal,
    sofa,
    {{ n_organs_measured() }} as n_organs_measured
from {{ ref('int_sofa_first_days') }}
where is_chosen
