with derived as (
    select
        target.field_id,
        target.catalogue_marker as name,
        target.plausible_low,
        target.plausible_high,
        derivations.max_gap_hours,
        first_field.field_id as first_field_id,
        second_field.field_id as second_field_id
    from {{ ref('marker_derivations') }} as derivations
    inner join {{ study('fields') }} as target
        on derivations.marker = target.catalogue_marker and target.is_derived
    inner join {{ study('fields') }} as first_field
        on derivations.first_input = first_field.name and first_field.role = 'marker'
    inner join {{ study('fields') }} as second_field
        on derivations.second_input = second_field.name and second_field.role = 'marker'
),

inputs as (
    select
        derived.field_id,
        readings.source,
        readings.file_number,
        readings.row_number,
        readings.stay_number,
        readings.is_later,
        readings.hours,
        readings.value,
        readings.qualifier,
        derived.max_gap_hours,
        readings.field_id = derived.first_field_id as is_first
    from {{ ref('int_readings') }} as readings
    inner join derived on readings.field_id in (derived.first_field_id, derived.second_field_id)
),

-- Several readings at one time, such as arterial and cuff pressures, pair in order of size.
ranked as (
    select
        *,
        row_number() over (
            partition by field_id, stay_number, is_later, is_first, hours
            order by value asc, qualifier asc nulls first, file_number asc, row_number asc
        ) as size_rank,
        -- A key to join on, or else a stay with a reading a minute would make millions of pairs.
        case
            when max_gap_hours = 0 and min(hours is not null) over (partition by field_id, stay_number, is_later)
                then hours
            else 0
        end as shared_time
    from inputs
),

candidates as (
    select
        firsts.source,
        firsts.file_number,
        firsts.row_number,
        firsts.stay_number,
        firsts.field_id,
        firsts.is_later,
        derived.plausible_low,
        derived.plausible_high,
        coalesce(firsts.hours, seconds.hours) as hours,
        case
            when seconds.qualifier is null then firsts.qualifier
            when derived.name = 'map' then coalesce(firsts.qualifier, seconds.qualifier)
            else coalesce(firsts.qualifier, translate(seconds.qualifier, '<>', '><'))
        end as qualifier,
        {{ rounded(
            "case
                when derived.name <> 'map' then firsts.value / nullif(seconds.value, 0)
                when firsts.value >= seconds.value then (firsts.value + 2 * seconds.value) / 3
            end",
            12
        ) }} as value,
        row_number() over (
            partition by
                firsts.field_id,
                firsts.stay_number,
                firsts.is_later,
                coalesce(firsts.hours, seconds.hours),
                firsts.size_rank
            order by seconds.hours desc, abs(firsts.size_rank - seconds.size_rank) asc, seconds.size_rank asc
        ) as nearness
    from ranked as firsts
    inner join ranked as seconds
        on
            firsts.field_id = seconds.field_id
            and firsts.stay_number = seconds.stay_number
            and firsts.is_later = seconds.is_later
            and firsts.shared_time = seconds.shared_time
    inner join derived on firsts.field_id = derived.field_id
    -- A value from a column of the stays has no time, and pairs with any reading.
    where
        firsts.is_first
        and not seconds.is_first
        -- In binary, 8:20 less 4:20 is a little over four hours.
        and coalesce(firsts.hours - seconds.hours, 0) between 0 and derived.max_gap_hours + 1e-9
)

select
    source,
    file_number,
    row_number,
    stay_number,
    field_id,
    is_later,
    hours,
    value,
    qualifier,
    case when value between plausible_low and plausible_high then 'used' else 'implausible' end as status
from candidates
where nearness = 1
