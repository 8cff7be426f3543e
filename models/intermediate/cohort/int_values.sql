{{ config(materialized='view') }}

select
    stays.position,
    summaries.field_id,
    summaries.is_later,
    summaries.value,
    summaries.qualifier,
    summaries.level,
    summaries.n_readings
from {{ ref('int_summaries') }} as summaries
inner join {{ ref('int_stays') }} as stays on summaries.stay_number = stays.stay_number
