with stamps as (
    select stamps.*, fields.name
    from {{ ref('stg_timestamps') }} as stamps
    inner join {{ study('fields') }} as fields on stamps.field_id = fields.field_id and fields.role = 'record'
),

numbers as (
    select numbers.*, fields.name
    from {{ ref('stg_values') }} as numbers
    inner join {{ study('fields') }} as fields on numbers.field_id = fields.field_id and fields.role = 'record'
),

parsed as (
    select
        episodes.*,
        {{ on_clock_of('stays', 'starts') }} as started_at,
        {{ on_clock_of('stays', 'ends') }} as ended_at,
        -- Many programs write a bare date with a time of 00:00.
        coalesce(starts.clock_seconds > 0, false) as has_time,
        rates.value as rate,
        weights.value as weight,
        case
            when starts.status = 'ambiguous_date' then starts.status
            when starts.status <> 'used' then 'no_time'
            when
                starts.clock_seconds + stays.zero_clock is not null
                and (starts.zone_seconds is null) <> (stays.zero_zone is null)
                then 'ambiguous_time_zone'
        end as start_fault,
        nullif(nullif(ends.status, 'used'), 'missing') as end_fault,
        case when episodes.source = 'infusions' then nullif(rates.status, 'used') end as rate_fault
    from {{ source('records', 'raw_episodes') }} as episodes
    left join {{ ref('stg_files__stays') }} as stays on {{ id_key('episodes.stay_id') }} = stays.stay_key
    left join stamps as starts
        on starts.name = 'episodes.start' and episodes.source = starts.source and episodes.raw_start = starts.raw_value
    left join stamps as ends
        on ends.name = 'episodes.end' and episodes.source = ends.source and episodes.raw_end = ends.raw_value
    left join numbers as rates
        on rates.name = 'episodes.rate' and episodes.source = rates.source and episodes.raw_rate = rates.raw_value
    left join numbers as weights
        on
            weights.name = 'episodes.weight'
            and episodes.source = weights.source
            and episodes.raw_weight = weights.raw_value
),

checked as (
    select
        *,
        -- The end of an antibiotic's order decides nothing, and is before its start if it was cancelled.
        case
            when source <> 'antibiotics'
                then coalesce(end_fault, case when ended_at < started_at then 'implausible' end)
        end as span_fault
    from parsed
)

select
    source,
    file_number,
    row_number,
    cast(null as string) as patient_id,
    cast(null as string) as admission_id,
    {{ id_key('stay_id') }} as stay_id,
    field_id,
    started_at,
    ended_at,
    has_time,
    rate,
    raw_unit as unit,
    weight,
    nullif(raw_name, '') as name,
    nullif(raw_route, '') as route,
    case
        when start_fault is not null then raw_start
        when span_fault is not null then raw_end
        when rate_fault is not null then raw_rate
    end as raw_value,
    coalesce(start_fault, span_fault, rate_fault, 'used') as status
from checked
