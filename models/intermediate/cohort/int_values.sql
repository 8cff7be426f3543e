with usable as (
    select position, field_id, is_later, hours, value, qualifier, level
    from {{ ref('int_readings') }}
    union all
    select position, field_id, is_later, hours, value, qualifier, cast(null as string) as level
    from {{ ref('int_derived_readings') }}
    where status = 'used'
),

keyed as (
    select
        usable.*,
        fields.take = 'median' as takes_median,
        case
            when fields.take = 'first' then usable.hours
            when fields.take = 'last' then -usable.hours
            when fields.take = 'median' or fields.direction = 'low_is_bad' then usable.value
            when fields.direction = 'high_is_bad' then -usable.value
            else -{{ distance_outside('usable.value', 'fields.normal_low', 'fields.normal_high') }}
        end as preference
    from usable
    inner join {{ study('fields') }} as fields on usable.field_id = fields.field_id
),

ranked as (
    select
        *,
        row_number() over (
            partition by position, field_id, is_later
            order by preference asc nulls last, hours asc nulls last, value asc, qualifier asc nulls first, level asc
        ) as place,
        count(*) over (partition by position, field_id, is_later) as n_readings
    from keyed
)

select
    position,
    field_id,
    is_later,
    avg(value) as value,
    min(qualifier) as qualifier,
    min(level) as level,
    min(n_readings) as n_readings
from ranked
-- The median is the middle reading, or the mean of the middle two.
where case when takes_median then 2 * place between n_readings and n_readings + 2 else place = 1 end
group by position, field_id, is_later
