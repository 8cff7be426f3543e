-- Each distinct name and route is tested once, since there are far fewer of them than orders.
with products as (
    select distinct drug, route, is_antibiotic
    from {{ ref('core_record_prescriptions') }}
    where is_antibiotic or route is not null
),

named as (
    select
        products.drug,
        products.route,
        products.is_antibiotic,
        coalesce(products.is_antibiotic, bool_or(names.definitions <> 'published'), false) as in_mimic_code,
        coalesce(products.is_antibiotic, bool_or(names.definitions <> 'mimic_code'), false) as in_published
    from products
    left join {{ ref('antibiotic_names') }} as names on contains(lower(products.drug), lower(names.name_part))
    group by products.drug, products.route, products.is_antibiotic
),

listed as (
    select
        named.drug,
        named.route,
        named.is_antibiotic,
        named.in_mimic_code and count(case when exclusions.definitions <> 'published' then 1 end) = 0 as in_mimic_code,
        named.in_published and count(case when exclusions.definitions <> 'mimic_code' then 1 end) = 0 as in_published
    from named
    left join {{ ref('antibiotic_exclusions') }} as exclusions
        on case exclusions.test
            when 'route_is' then lower(named.route) = lower(exclusions.text)
            when 'route_contains' then contains(lower(named.route), lower(exclusions.text))
            when 'name_contains' then contains(lower(named.drug), lower(exclusions.text))
        end
    where named.in_mimic_code or named.in_published
    group by named.drug, named.route, named.is_antibiotic, named.in_mimic_code, named.in_published
)

select
    orders.patient_id,
    orders.admission_id,
    orders.drug,
    orders.started_at,
    orders.ended_at,
    listed.in_mimic_code,
    listed.in_published
from {{ ref('core_record_prescriptions') }} as orders
inner join listed
    on
        orders.drug is not distinct from listed.drug
        and orders.route is not distinct from listed.route
        and orders.is_antibiotic is not distinct from listed.is_antibiotic
where listed.in_mimic_code or listed.in_published
