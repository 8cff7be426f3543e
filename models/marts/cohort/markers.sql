select
    name as marker,
    label,
    unit,
    direction,
    plausible_low,
    plausible_high,
    normal_low,
    normal_high,
    take,
    is_derived,
    catalogue_marker
from {{ study('fields') }}
where in_panel
