{{ config(materialized='ephemeral') }}

select * from {{ ref('stg_records__reading_rows') }}
where status = 'used'
