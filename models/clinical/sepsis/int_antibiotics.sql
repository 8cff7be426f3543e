-- Each distinct name and route is tested once, since there are far fewer of them than orders.
with products as (
    select distinct drug, route
    from {{ ref('core_record_prescriptions') }}
    where is_antibiotic is null and trim(route) <> ''
),

named as (
    select
        products.drug,
        products.route,
        bool_or(names.definitions <> 'published') as in_mimic_code,
        bool_or(names.definitions <> 'mimic_code') as in_published
    from products
    inner join {{ ref('antibiotic_names') }} as names on contains(lower(products.drug), lower(names.name_part))
    group by products.drug, products.route
),

listed as (
    select
        named.drug,
        named.route,
        named.in_mimic_code and count(case when exclusions.definitions <> 'published' then 1 end) = 0 as in_mimic_code,
        named.in_published and count(case when exclusions.definitions <> 'mimic_code' then 1 end) = 0 as in_published
    from named
    left join {{ ref('antibiotic_exclusions') }} as exclusions
        on case exclusions.test
            when 'route_is' then lower(trim(named.route)) = lower(exclusions.text)
            when 'route_contains' then contains(lower(named.route), lower(exclusions.text))
            when 'name_contains' then contains(lower(named.drug), lower(exclusions.text))
        end
    group by named.drug, named.route, named.in_mimic_code, named.in_published
),

orders as (
    select
        orders.patient_id,
        orders.admission_id,
        orders.drug,
        orders.started_at,
        orders.ended_at,
        coalesce(orders.is_antibiotic, listed.in_mimic_code) as in_mimic_code,
        coalesce(orders.is_antibiotic, listed.in_published) as in_published
    from {{ ref('core_record_prescriptions') }} as orders
    left join listed on orders.drug = listed.drug and orders.route = listed.route
)

select patient_id, admission_id, drug, started_at, ended_at, in_mimic_code, in_published
from orders
where in_mimic_code or in_published
