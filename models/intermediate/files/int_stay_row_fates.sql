{{ config(materialized='view') }}

select
    stay_rows.stay_row,
    stay_rows.file_number,
    stay_rows.row_number,
    stay_rows.stay_id,
    case when stay_rows.main_row is not null and stays.stay_row is null then 'excluded' else stay_rows.status end
        as status
from {{ ref('stg_stay_rows') }} as stay_rows
left join {{ ref('int_stays') }} as stays on stay_rows.main_row = stays.stay_row
