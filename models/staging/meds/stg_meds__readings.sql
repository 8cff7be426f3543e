select * from {{ ref('stg_records__item_readings') }} -- noqa: AM04
