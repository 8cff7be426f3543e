with read_or_derived as (
    select stay_number, field_id, is_later, hours, value, qualifier, level
    from {{ ref('int_readings') }}
    union all
    select stay_number, field_id, is_later, hours, value, qualifier, cast(null as string) as level
    from {{ ref('int_derived_readings') }}
    where status = 'used'
),

-- Several markers can summarise the readings of one.
summaries as (
    select fields.*, reader.field_id as reader_id
    from {{ study('fields') }} as fields
    inner join {{ study('fields') }} as reader on fields.readings_of = reader.name and fields.role = reader.role
),

spans as (
    select
        stay_number,
        field_id,
        is_later,
        count(*) as n_readings,
        min(value) as lowest,
        max(value) as highest,
        count(case when qualifier is null and level is null then value end) = count(*) as are_plain_numbers
    from read_or_derived
    group by stay_number, field_id, is_later
),

-- Sorting is slow, and most summaries are simply the lowest or the highest reading. The rest stay NULL here.
extremes as (
    select
        spans.stay_number,
        summaries.field_id,
        spans.is_later,
        spans.n_readings,
        case
            when not spans.are_plain_numbers or summaries.take in ('mean', 'sum', 'change') then null
            when summaries.take = 'worst' and summaries.direction = 'high_is_bad' then spans.highest
            when summaries.take = 'worst' and summaries.direction = 'low_is_bad' then spans.lowest
            when spans.lowest = spans.highest then spans.lowest
        end as value
    from spans
    inner join summaries on spans.field_id = summaries.reader_id
),

readings as (
    select
        readings.stay_number,
        summaries.field_id,
        readings.is_later,
        readings.hours,
        readings.value,
        readings.qualifier,
        readings.level,
        summaries.take,
        extremes.n_readings,
        case
            when summaries.take in ('first', 'change') then readings.hours
            when summaries.take = 'last' then -readings.hours
            when summaries.take <> 'worst' or summaries.direction = 'low_is_bad' then readings.value
            when summaries.direction = 'high_is_bad' then -readings.value
            else -{{ distance_outside('readings.value', 'summaries.normal_low', 'summaries.normal_high') }}
        end as preference
    from read_or_derived as readings
    inner join summaries on readings.field_id = summaries.reader_id
    inner join extremes
        on
            readings.stay_number = extremes.stay_number
            and summaries.field_id = extremes.field_id
            and readings.is_later = extremes.is_later
    where extremes.value is null
),

ranked as (
    select
        *,
        row_number() over (
            partition by stay_number, field_id, is_later
            order by preference asc nulls last, hours asc nulls last, value asc, qualifier asc nulls first, level asc
        ) as place
    from readings
),

taken as (
    select *
    from ranked
    where
        case
            -- The median is the middle reading, or the mean of the middle two.
            when take = 'median' then 2 * place between n_readings and n_readings + 2
            else place = 1 or take in ('mean', 'sum', 'change')
        end
),

-- Each reading's part in the result: added, or for a change the last added and the first subtracted.
signed as (
    select
        *,
        case
            when take <> 'change' then 1
            when place = 1 then -1
            when
                row_number() over (partition by stay_number, field_id, is_later order by hours desc, place asc) = 1
                then 1
        end as sign
    from taken
),

terms as (
    select
        *,
        case when sign < 0 then translate(qualifier, '<>', '><') else qualifier end as bound,
        -- As decimals, whose sum does not depend on the order of the rows.
        case when take in ('mean', 'sum', 'change') then try_cast(sign * value as decimal(38, 18)) end as term
    from signed
    where sign is not null
)

select
    stay_number,
    field_id,
    is_later,
    value,
    cast(null as string) as qualifier,
    cast(null as string) as level,
    n_readings
from extremes
where value is not null

union all

select
    stay_number,
    field_id,
    is_later,
    case
        when take = 'mean' then {{ rounded('cast(sum(term) as double) / count(*)', 12) }}
        when take in ('sum', 'change') then {{ rounded('cast(sum(term) as double)', 12) }}
        else avg(value)
    end as value,
    -- An upper and a lower bound together bound nothing.
    case when take = 'median' or left(min(bound), 1) = left(max(bound), 1) then min(bound) end as qualifier,
    min(level) as level,
    min(n_readings) as n_readings
from terms
group by stay_number, field_id, is_later, take
having count(*) = case when take = 'change' then 2 when take in ('mean', 'sum') then count(term) else count(*) end
