{{ config(materialized='ephemeral') }}

select * from {{ ref('stg_tables__episodes') }}
where source in ('infusions', 'ventilation')
