with names as (
    select 'mimic_code' as definitions
    union all
    select rule from {{ ref('definition_rules') }}
)

select names.definitions, names.definitions = settings.definitions as is_chosen
from names
cross join {{ study('settings') }} as settings
