{{ config(materialized='table') }}

with listed as (
    {{ project_model('sepsimart_variables', {
        'name': 'string',
        'role': 'string',
        'take': 'string',
        'unit': 'string',
        'direction': 'string',
        'plausible_low': 'double',
        'plausible_high': 'double',
    }) }}
),

observed as (
    select distinct concept from {{ ref('stg_project__given_observations') }}
),

-- Without a list, the panel is every marker of the catalogue that has an observation.
chosen as (
    select name, role from listed
    union all
    select known.marker as name, 'marker' as role
    from {{ ref('marker_catalogue') }} as known
    inner join observed on known.marker = observed.concept
    where not exists (select 1 from listed)
),

derived as (
    select derivations.marker, derivations.first_input, derivations.second_input
    from {{ ref('marker_derivations') }} as derivations
    inner join chosen on derivations.marker = chosen.name and chosen.role = 'marker'
    left join observed on derivations.marker = observed.concept
    where observed.concept is null
),

with_inputs as (
    select name, role from chosen
    union distinct
    select first_input as name, 'marker' as role from derived
    union distinct
    select second_input as name, 'marker' as role from derived
)

select
    cast(row_number() over (order by fields.role, fields.name) - 1 as integer) as field_id,
    fields.name,
    fields.role,
    fields.role = 'marker' and chosen.name is not null as in_panel,
    coalesce(known.label, fields.name) as label,
    coalesce(known.unit, listed.unit, '') as unit,
    listed.unit as listed_unit,
    coalesce(listed.direction, known.direction) as direction,
    coalesce(listed.plausible_low, known.plausible_low) as plausible_low,
    coalesce(listed.plausible_high, known.plausible_high) as plausible_high,
    known.normal_low,
    known.normal_high,
    coalesce(listed.take, known.take, case when fields.role = 'marker' then 'worst' else 'first' end) as take,
    derived.marker is not null as is_derived,
    known.marker as catalogue_marker,
    fields.name as readings_of
from with_inputs as fields
left join chosen on fields.name = chosen.name
left join listed on fields.name = listed.name
left join {{ ref('marker_catalogue') }} as known on fields.name = known.marker and fields.role = 'marker'
left join derived on fields.name = derived.marker
