select
    source,
    field_id,
    status,
    is_later,
    count(*) as n_readings,
    min(row_number) as first_row_number
from {{ ref('int_reading_fates') }}
group by source, field_id, status, is_later
