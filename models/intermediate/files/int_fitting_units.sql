{{ config(materialized='view') }}

with cells as (
    select field_id, number, status, n_cells
    from {{ ref('stg_values') }}
    where source <> 'measurements'
    union all
    select field_id, written_number as number, value_status as status, count(*) as n_cells
    from {{ ref('stg_parsed_readings') }}
    group by field_id, written_number, value_status
),

trials as (
    select
        fields.name as marker,
        units.unit,
        cells.n_cells,
        cells.status <> 'used' as is_set_aside,
        {{ to_canonical('cells.number', 'units') }} between fields.plausible_low and fields.plausible_high as would_fit
    from cells
    inner join {{ source('landed', 'study_fields') }} as fields on cells.field_id = fields.field_id
    inner join {{ ref('marker_units') }} as units on fields.catalogue_marker = units.marker
    where cells.status in ('used', 'implausible', 'unknown_unit')
)

select marker, unit
from trials
group by marker, unit
having
    10 * sum(case when would_fit then n_cells else 0 end) >= 9 * sum(n_cells)
    and 2 * sum(case when would_fit and is_set_aside then n_cells else 0 end)
    > sum(case when is_set_aside then n_cells else 0 end)
