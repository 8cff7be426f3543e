{{ config(materialized='ephemeral') }}

select * from {{ ref('stg_records__treatment_rows') }}
where status = 'used'
